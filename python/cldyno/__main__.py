"""The `cldyno` command, which replaces the interpreter with the program."""

import os
import signal
import sys

from .errors import Error
from .program import program_path


def main() -> None:
    try:
        program = program_path()
    except Error as error:
        print(f"cldyno: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    # Python ignores these, and an application under `record` would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
