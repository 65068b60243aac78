"""Hands out exports, summaries and the report. A small file is made at once, and a large one by a job."""
