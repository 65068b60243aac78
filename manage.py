#!/usr/bin/env python3
"""Django's commands; the same as `linger manage`."""

import sys

from annotator.cli import main

main(["manage", *sys.argv[1:]], prog_name="manage.py")
