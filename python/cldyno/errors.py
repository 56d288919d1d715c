"""The one exception that the package raises."""

USAGE = 2
ENVIRONMENT = 6


class Error(Exception):
    """A mistake in a call, or a machine that cannot carry it out.

    A kernel that is wrong, crashes or does not build is no error, but a result with that status.
    `exit_status` is what the command line exits with for the same cause.
    """

    def __init__(self, message: str, exit_status: int = USAGE) -> None:
        super().__init__(message)
        self.exit_status = exit_status
