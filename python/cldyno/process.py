"""Runs the program to its end, and serves its requests meanwhile."""

import os
import selectors
import socket
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress

from .messages import Messages


def run_program(
    words: Sequence[str],
    folder: str,
    answer: Callable[[str], str] | None,
    messages: Messages,
) -> tuple[int, bytes]:
    """Returns the exit status and standard output.

    Without `answer`, the program starts an application, which keeps standard input and output.
    Requests are answered on the calling thread, so that Ctrl-C and debuggers reach a callback.
    """
    output = bytearray()
    with socket.socket(socket.AF_UNIX) as listener, selectors.DefaultSelector() as selector:
        listener.bind(f"{folder}/socket")
        listener.listen()
        selector.register(listener, selectors.EVENT_READ)
        with subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL if answer else None,
            stdout=subprocess.PIPE if answer else None,
            stderr=subprocess.PIPE,
            env={**os.environ, "CLDYNO_CALLER": folder} if answer else None,
        ) as process:
            try:
                for pipe, take in (process.stdout, output.extend), (process.stderr, messages.take):
                    if pipe:
                        selector.register(pipe, selectors.EVENT_READ, take)
                while len(selector.get_map()) > 1:
                    # What an application leaves running may keep the pipes open.
                    ended = process.poll() is not None
                    ready = selector.select(0 if ended else 0.2)
                    if ended and not ready:
                        break
                    for key, _ in ready:
                        if key.fileobj is listener and answer:
                            messages.clear_progress()
                            serve(listener, answer, lambda: stop(process))
                        elif chunk := os.read(key.fd, 1 << 16):
                            key.data(chunk)
                        else:
                            selector.unregister(key.fileobj)
                return process.wait(), bytes(output)
            finally:
                stop(process)
                messages.finish()


def serve(listener: socket.socket, answer: Callable[[str], str], abort: Callable[[], None]) -> None:
    with listener.accept()[0] as connection, connection.makefile("rb") as request:
        try:
            reply = answer(request.read().decode(errors="replace"))
        except BaseException:
            abort()  # or it would take the closed connection for the kernel's fault
            raise
        with suppress(ConnectionError):  # the sender has timed out, which the program reports
            connection.sendall(reply.encode(errors="replace"))


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends the program, which ends its workers first."""
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
