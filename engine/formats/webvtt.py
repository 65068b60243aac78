"""WebVTT, which plays as captions over the source. It is only written."""

import html

from engine.formats.bundle import Bundle, marks_and_points
from engine.marks import Mark, Viewing

POINT_SHOWN_MS = 1000


def write(bundle: Bundle) -> bytes:
    viewings = bundle.viewings
    marks = [(mark, viewing) for viewing in viewings for mark in marks_and_points(viewing)]
    cues = [
        f"{_clock(mark.start_ms)} --> {_clock(_shown_until_ms(mark))}\n{_caption(viewing, mark)}\n"
        for mark, viewing in sorted(marks, key=lambda pair: pair[0].interval)
    ]
    return "\n".join(["WEBVTT\n", *cues]).encode(errors="replace")


def _shown_until_ms(mark: Mark) -> int:
    return mark.end_ms if mark.start_ms < mark.end_ms else mark.start_ms + POINT_SHOWN_MS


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
