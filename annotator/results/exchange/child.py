"""The process that makes one large export."""

import gc
import sys
from pathlib import Path

from annotator.processes import end_with_parent, start_django

if __name__ == "__main__":
    end_with_parent()
    start_django()
    gc.disable()  # marks form no cycles, and the process soon ends

    from annotator.results.exchange.downloads import write_export

    write_export(Path(sys.argv[1]), sys.argv[2])
