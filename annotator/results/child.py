"""The process that makes one large download."""

import gc
import sys
from pathlib import Path

from annotator.processes import end_with_parent, start_django

if __name__ == "__main__":
    end_with_parent()
    start_django()
    gc.disable()  # marks form no cycles, and the process soon ends

    from annotator.results.downloads import carry_out_order

    carry_out_order(Path(sys.argv[1]))
