"""Linger's settings, and a middleware that states in headers what each answer cost."""

import time

from django.db import connection

from annotator.settings import *  # noqa: F403
from annotator.settings import MIDDLEWARE

MIDDLEWARE = [f"{__name__}.meter", *MIDDLEWARE]


def meter(answer):
    def metered(request):
        queries = 0

        def count(execute, *arguments):
            nonlocal queries
            queries += 1
            return execute(*arguments)

        began_s = time.thread_time()
        with connection.execute_wrapper(count):
            response = answer(request)
        response["X-Queries"], response["X-CPU-ms"] = queries, 1000 * (time.thread_time() - began_s)
        return response

    return metered
