"""Starting Django, and child processes that do not outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress


def start_django() -> None:
    import django

    from annotator.memory import load_rest_framework_alone

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
    load_rest_framework_alone()
    django.setup()


def spawn(module: str, *arguments: str, share: Sequence[int] = ()) -> "subprocess.Popen[bytes]":
    """Run a module that calls `end_with_parent`. Ctrl-C reaches only the parent, which ends its children."""
    # -P keeps the working folder off the path, where another `engine` might lie.
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, pass_fds=share)


def wait_while(child: "subprocess.Popen[bytes]", wanted: Callable[[], bool]) -> None:
    while child.returncode is None and wanted():
        with suppress(subprocess.TimeoutExpired):
            child.wait(timeout=0.5)


@contextmanager
def kept_alive(module: str, *arguments: str, share: Sequence[int] = ()) -> Iterator[None]:
    """A child for the length of the block, started again whenever it dies."""
    stopping = threading.Event()

    def keep() -> None:
        while not stopping.is_set():
            with spawn(module, *arguments, share=share) as child:  # leaving closes its input, which ends it
                wait_while(child, lambda: not stopping.is_set())
            stopping.wait(1)

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join(timeout=10)


def end_with_parent() -> None:
    """Exit when the parent does. It holds our standard input open, so end-of-file means that it has gone."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
