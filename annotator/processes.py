"""Starting Django, and child processes that do not outlive their parent."""

import os
import signal
import subprocess
import sys
import threading


def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
    django.setup()


def spawn(module: str, *arguments: str) -> "subprocess.Popen[bytes]":
    """Run a module that calls `end_with_parent`. Ctrl-C reaches only the parent, which ends its children."""
    # -P keeps the working folder off the path, where another `engine` might lie.
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def end_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent has gone, even by kill -9."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
