"""How long the work takes, and so what it pays by the hour."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Avg, F, Sum

from annotator.crowd.models import Recruitment
from annotator.crowd.money import divided_up, hourly_cents, money_text, reward_for
from annotator.studies.models import Study
from annotator.work.counting import accepted, submitted
from annotator.work.models import WARM_UPS, Assignment
from annotator.work.seats import available_chunks
from engine.errors import InputError

# Su and Grauman's crowd took 450 hours to mark 14 hours of video ten times.
PAPER_PACE = 3.2
FEWEST_TIMES = 5
MOST_TIMES = 500
FAIR_HOURLY_CENTS = {"GBP": 900, "USD": 1200, "EUR": 1100}  # Prolific's advice; the euro figure is ours


@dataclass(frozen=True)
class Pace:
    ratio: float  # time worked for each unit of video
    timed: int  # clips that it was measured on; none if it is the paper's


def pace(study: Study) -> Pace:
    work = Assignment.objects.filter(annotator__study=study, chunk__isnull=False, active_ms__gt=0)
    done = accepted(submitted(work))
    times = done.order_by("-pk").values_list("active_ms", "start_ms", "end_ms")[:MOST_TIMES]
    if len(times) < FEWEST_TIMES:
        return Pace(PAPER_PACE, 0)
    return Pace(median(active_ms / (end_ms - start_ms) for active_ms, start_ms, end_ms in times), len(times))


def expected_minutes(study: Study, clips: int, reading_minutes: int) -> int:
    """The time that a newcomer needs, including the practice chunks and the entry test."""
    length = F("end_ms") - F("start_ms")
    chunks = available_chunks(study.pk)
    clip_ms = chunks.aggregate(mean=Avg(length))["mean"] or study.chunk_s * 1000
    training = chunks.filter(reference__use__in=WARM_UPS)
    video_ms = clips * float(clip_ms) + training.aggregate(total=Sum(length, default=0))["total"]
    return max(1, reading_minutes + divided_up(round(video_ms * pace(study).ratio), 60_000))


@dataclass(frozen=True)
class Rate:
    recruitment: Recruitment
    seconds: int
    timed: int = 0  # how many people it was measured on; 0 if it is the expected time

    @property
    def minutes(self) -> int:
        return divided_up(self.seconds, 60)

    @property
    def hourly_cents(self) -> int:
        return hourly_cents(self.recruitment.reward_cents, self.seconds)

    @property
    def fair_reward_cents(self) -> int:
        return reward_for(FAIR_HOURLY_CENTS[self.recruitment.currency], self.seconds)

    @property
    def least_reward_cents(self) -> int:
        terms = self.recruitment.terms
        hourly = terms.minimum_hourly_cents.get(self.recruitment.currency, 0)
        return max(terms.minimum_reward_cents, reward_for(hourly, self.seconds))

    @property
    def shortfall_cents(self) -> int:
        return max(0, self.least_reward_cents - self.recruitment.reward_cents)

    def require_minimum(self) -> None:
        if self.shortfall_cents:
            currency = self.recruitment.currency
            raise InputError(
                f"At {self.minutes} minutes this pays {money_text(self.hourly_cents, currency)} an hour, "
                f"which is under {self.recruitment.terms.title}'s minimum. "
                f"Pay at least {money_text(self.least_reward_cents, currency)}, or ask for fewer chunks."
            )


def rate_of(recruitment: Recruitment) -> Rate:
    """The hourly pay. Once enough people have finished, it uses their median time, as platforms do."""
    finished = recruitment.submissions.filter(finished_at__isnull=False).order_by("-pk")
    times = finished.values_list("arrived_at", "finished_at")[:MOST_TIMES]
    seconds = [(end - start).total_seconds() for start, end in times if end]
    if len(seconds) < FEWEST_TIMES:
        return Rate(recruitment, recruitment.minutes * 60)
    return Rate(recruitment, round(median(seconds)), len(seconds))
