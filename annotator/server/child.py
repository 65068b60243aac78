"""The further processes of `linger serve`: its worker or, given a listening socket, a web server."""

import socket
import sys

from annotator.memory import share_one_heap
from annotator.processes import end_with_parent, start_django

if __name__ == "__main__":
    share_one_heap()
    end_with_parent()
    start_django()
    if sys.argv[1:]:
        from annotator.server.serve import serve

        serve(socket.socket(fileno=int(sys.argv[1])), worker=False)
    else:
        from annotator.jobs.broker import run_worker
        from annotator.jobs.models import Lane

        run_worker(Lane.values)
