"""Runs deface with its defaults, and notes what it covers: run_deface.py FILM OUTPUT BOXES.json"""

import json
import os
import sys
from pathlib import Path

os.environ["TQDM_DISABLE"] = "1"

from deface import deface

film, output, notes = sys.argv[1:]
frames, anonymize = [], deface.anonymize_frame


def noting(found, frame, mask_scale, **options):
    frames.append([deface.scale_bb(*each[:4].astype(int), mask_scale).tolist() for each in found])
    anonymize(found, frame, mask_scale, **options)


deface.anonymize_frame = noting
sys.argv[1:] = [film, "-o", output]
deface.main()
Path(notes).write_text(json.dumps(frames))
