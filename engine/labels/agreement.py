"""The figures of `linger agreement`, for scripts. `engine.agreement` works them out."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agreement.figures import Figures, agreement_of
from engine.labels.ballots import Durations
from engine.labels.rule import Rule
from engine.marks import Viewing


@dataclass(frozen=True)
class Agreement:
    figures: Figures

    def as_dict(self) -> Figures:
        return self.figures


def agreement(
    viewings: Iterable[Viewing], durations: Durations | None = None, *, rule: str = "weighted"
) -> Agreement:
    return Agreement(agreement_of(list(viewings), durations, Rule(rule)))
