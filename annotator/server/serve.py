"""Running the web server, with a worker beside it."""

import gc
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

import uvicorn
from django.conf import settings
from starlette.types import ASGIApp

from annotator.memory import share_one_heap
from annotator.processes import kept_alive, start_django
from engine.errors import InputError

CHILD = "annotator.server.child"


def listen(host: str, port: int) -> socket.socket:
    """Bind the port before printing the address, so that the link works at once."""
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


def web_server(wrap: Callable[[ASGIApp], ASGIApp] = lambda app: app) -> uvicorn.Server:
    start_django()
    from annotator.server.asgi import application

    # The access log is off because addresses hold tokens; Django logs the requests that fail.
    config = uvicorn.Config(
        wrap(application()),
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=75,  # longer than proxies keep an idle connection, so they close it first
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def serve(listener: socket.socket, worker: bool = True, processes: int = 1) -> None:
    share_one_heap()
    with until_stopped(), ExitStack() as children:
        if worker:
            children.enter_context(kept_alive(CHILD))
        for _ in range(processes - 1):
            children.enter_context(kept_alive(CHILD, str(listener.fileno()), share=[listener.fileno()]))
        _warmed_up(web_server()).run([listener])


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C or SIGTERM leaves the block quietly, so that child processes get an orderly end."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def serving_beside(listener: socket.socket, server: uvicorn.Server) -> Iterator[threading.Thread]:
    """Answers requests in a thread, for the length of the block."""
    thread = threading.Thread(target=_warmed_up(server).run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join(timeout=5)


def _warmed_up(server: uvicorn.Server) -> uvicorn.Server:
    import_module(settings.ROOT_URLCONF)  # now, and not during the first request
    # Everything loaded so far stays in use. Scanning it for garbage took a third of a large page's time.
    gc.freeze()
    gc.set_threshold(50_000)
    return server
