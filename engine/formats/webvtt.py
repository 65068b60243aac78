"""WebVTT, which plays as captions over the source. It is only written."""

import html
from collections.abc import Mapping, Sequence

from engine.marks import Mark, Viewing


def write(viewings: Sequence[Viewing], durations_ms: Mapping[str, int]) -> bytes:
    marks = [(mark, viewing) for viewing in viewings for mark in viewing.marks]
    cues = [
        f"{_clock(mark.start_ms)} --> {_clock(mark.end_ms)}\n{_caption(viewing, mark)}\n"
        for mark, viewing in sorted(marks, key=lambda pair: pair[0].interval)
    ]
    return "\n".join(["WEBVTT\n", *cues]).encode(errors="replace")


def _clock(time_ms: int) -> str:
    minutes, rest_ms = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest_ms // 1000:02}.{rest_ms % 1000:03}"


def _caption(viewing: Viewing, mark: Mark) -> str:
    """A blank line would end the cue and `<` open a tag, so people's text is flattened and escaped."""
    title = ": ".join(filter(None, (viewing.annotator, viewing.label)))
    score = "" if mark.score is None else f" ({mark.score:.2f})"
    answers = "; ".join(f"{question}: {answer}" for question, answer in mark.answers.items())
    lines = (" ".join(line.split()) for line in (title + score, answers))
    return html.escape("\n".join(filter(None, lines)), quote=False)
