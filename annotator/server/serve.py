"""Running the web server, with a worker beside it."""

import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from annotator.processes import spawn, start_django
from engine.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything is announced: a link that is printed works at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def web_server() -> uvicorn.Server:
    start_django()
    from annotator.server.asgi import application

    # The access log is off because addresses hold tokens; Django logs the requests that fail.
    config = uvicorn.Config(
        application(),
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=75,  # longer than proxies keep an idle connection, so they close it first
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def serve(listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM."""
    with suppress(KeyboardInterrupt):
        web_server().run([listener])


@contextmanager
def embedded_worker() -> Iterator[None]:
    """A worker in a child process, started again if it dies."""
    stopping = threading.Event()

    def keep_alive() -> None:
        while not stopping.is_set():
            with spawn("annotator.server.embedded") as child:  # leaving closes its input, which stops it
                while child.returncode is None and not stopping.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(timeout=0.5)
            stopping.wait(1)

    keeper = threading.Thread(target=keep_alive, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join(timeout=10)
