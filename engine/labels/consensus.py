"""The consensus on one label, for scripts. `merging.merge` takes any number of labels."""

from collections.abc import Iterable

from engine.errors import InputError
from engine.labels.ballots import Durations
from engine.labels.merging import Consensus, merge
from engine.labels.rule import Rule
from engine.marks import Viewing


def consensus(
    viewings: Iterable[Viewing], durations: Durations | None = None, *, rule: str = "weighted"
) -> dict[str, Consensus]:
    """By video."""
    merged = merge(viewings, durations, Rule(rule))
    if len(labels := {label for results in merged.values() for label in results}) > 1:
        raise InputError(
            f"These marks have {len(labels)} labels. Pick one, or use engine.labels.merging.merge."
        )
    return {video: result for video, results in merged.items() for result in results.values()}
