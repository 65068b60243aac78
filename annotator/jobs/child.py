"""The process in which a long job runs, so that it can be ended and cannot take the worker down."""

import gc
import os
import sys
from uuid import UUID

from annotator.processes import end_with_parent, start_django

if __name__ == "__main__":
    end_with_parent()
    if hasattr(os, "nice"):
        os.nice(5 + 5 * int(sys.argv[2]))  # pages come first, and then jobs by their urgency
    start_django()
    gc.set_threshold(100_000)  # a large study has millions of marks, which form no cycles

    from annotator.jobs.attempt import Attempt

    Attempt(UUID(sys.argv[1])).run()
