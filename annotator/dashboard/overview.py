"""What the overview says of a study."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.utils import timezone
from django.utils.text import capfirst

from annotator.crowd.budget import spending
from annotator.crowd.queue import waiting_submissions
from annotator.dashboard import progress, steps
from annotator.dashboard.listing import VIDEOS_PER_PAGE
from annotator.jobs import queue
from annotator.jobs.models import Job, Lane
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.queries import ModelCard, chosen_card
from annotator.results.truth.models import VideoConsensus
from annotator.results.truth.queries import stored_agreement
from annotator.results.truth.wanted import savings
from annotator.studies.models import Label, Study, Video
from annotator.studies.models.study import ENGAGEMENT
from annotator.studies.videos.jobs import stalled_blackouts
from annotator.web.tags import UNKNOWN, figure
from annotator.work.coding.roster import coder_progress
from annotator.work.models import Assignment, Purpose, Ticket
from engine.agreement.coders import FEWEST_MARKS
from engine.agreement.tables import Figures
from engine.agreement.wording import Grade, duration_text, grade, main_figure

MOST_LISTED = 8  # of the people at work, and of the jobs
FRESH = timedelta(days=1)  # an older failure is still listed, but no longer the next step


class Headline(NamedTuple):
    """A headline figure with its title and an explanatory note. If there is no figure, the note says why."""

    note: str
    figure: str = UNKNOWN


class LabelLine(NamedTuple):
    label: Label
    marks: int | None = None
    agreement: float | None = None
    compared_marks: int = 0


def overview_context(study: Study, page_number: str | None) -> dict[str, Any]:
    videos = list(study.videos.only("study", "name", "state", "released", "duration_ms"))
    ready = [video for video in videos if video.state == Video.State.READY]
    viewings, agreement = progress.by_video(study), stored_agreement(study)
    # Leave out short jobs. They follow all submitted work and end in a moment, so they would only flicker.
    jobs = queue.needing_attention(study.pk).exclude(lane=Lane.SHORT, error="")
    working, money, card = progress.at_work(study), spending(study), chosen_card(study)
    team = coder_progress(study)
    facts = steps.StudyFacts(
        videos=len(videos),
        ready=len(ready),
        released=sum(video.released for video in videos),
        has_labels=bool(study.scheme),
        has_question=study.instructions != Study().instructions or study.scheme.keys != [ENGAGEMENT.name],
        has_link=_has_link(study),
        has_marks=VideoConsensus.objects.filter(video__study=study, people__gt=0).exists(),
        has_coders=bool(team),
        not_given=_not_given(study) if team else 0,
        with_coders=sum(member.given - member.done for member in team if not member.coder.excluded),
        viewings=progress.total(
            viewings[video.pk] for video in ready if video.released and video.pk in viewings
        ),
        failed_jobs=jobs.filter(state=Job.State.FAILED, finished_at__gt=timezone.now() - FRESH).count(),
        troubled_payments=money.troubled if money else 0,
        to_review=waiting_submissions(study).count() if money else 0,
        stopped_at_test=_waiting_at_the_test(study),
        has_model=card is not None,
        model_is_behind=bool(card and card.newer_labels),
        is_training=jobs.filter(function=TRAIN.path, state__in=Job.UNFINISHED).exists(),
        evaluated=study.evaluations.exists(),
    )
    first_steps = steps.first_steps(facts)
    page = Paginator(videos, VIDEOS_PER_PAGE).get_page(page_number)
    return {
        "study": study,
        "stalled": stalled_blackouts(study),
        "troubled_recruitments": study.recruitments.exclude(trouble="", refusal="") if money else [],
        "first_steps": first_steps,
        "next_step": next((step for step in first_steps if not step.done), None) or steps.next_step(facts),
        "page": page,
        "progress": progress.with_chunks(list(page), viewings),
        "duration": duration_text(sum(video.duration_ms for video in videos) / 1000),
        "released": facts.released,
        "viewings": progress.total(viewings.values()),
        "savings": savings(study),
        "agreement": _agreement(agreement),
        "label_lines": _label_lines(study, agreement) if agreement and len(study.scheme) > 1 else [],
        "model": _model(study, card),
        "model_warning": card and card.verdict and card.verdict.warning,
        "spending": money,
        "working": list(working[:MOST_LISTED]),
        "working_count": working.count(),
        "jobs": list(jobs[:MOST_LISTED]),
        "job_count": jobs.count(),
    }


def _agreement(figures: Figures | None) -> Headline:
    """The figure by which the Agreement page judges a label, so that the two pages say the same."""
    if not figures or not figures["double_coded_videos"]:
        return Headline("This appears once two people have marked the same chunk.")
    labels = figures["labels"].values()
    if not any(label_figures["compared_marks"] for label_figures in labels):
        return Headline("Nothing is marked in the video that two people saw.")
    basis = f"It rests on {duration_text(figures['double_coded_s'])} that two or more people saw."
    if len(labels) > 1:
        grades = [grade(label_figures) for label_figures in labels]
        if set(grades) == {Grade.UNSURE}:
            return Headline("It is too early to tell. Two people must mark more of the same video.")
        good = grades.count(Grade.GOOD)
        return Headline(f"labels are reliable enough to report. {basis}", f"{good} of {len(labels)}")
    [label_figures] = labels
    if label_figures["kind"] == "point":
        return Headline(f"Event F1, where 1 is full agreement. {basis}", figure(label_figures["event_f1"]))
    return Headline(
        f"Kappa, where 1 is full agreement and 0 is chance. {basis}", figure(label_figures["kappa"])
    )


def _model(study: Study, card: ModelCard | None) -> Headline:
    if card is None:
        is_trained = study.trained_models.filter(ready=True).exists()
        return Headline("No model is chosen." if is_trained else "No model has been trained yet.")
    if not (card.verdict and (results := card.verdict.results)):
        return Headline("It has not been tested on video that it did not learn from.")
    held_out = f"on {'stretches' if card.verdict.split == 'time' else 'videos'} that it did not learn from"
    if len(results) > 1:
        beaten = sum(result.beats_trivial for result in results)
        note = f"labels or groups are marked better than by a trivial guess, {held_out}."
        return Headline(note, f"{beaten} of {len(results)}")
    [result] = results
    measure, trivial = capfirst(result.measure_name), capfirst(result.trivial_name)
    note = f"{measure} {held_out}, where 1 is perfect. {trivial} scores {figure(result.trivial)}."
    return Headline(note, figure(result.score))


def _label_lines(study: Study, figures: Figures) -> list[LabelLine]:
    def line(label: Label) -> LabelLine:
        if not (label_figures := figures["labels"].get(label.name)):
            return LabelLine(label)
        agreement = (
            label_figures[main_figure(label_figures)]
            if label_figures["compared_marks"] >= FEWEST_MARKS
            else None
        )
        return LabelLine(
            label, progress.mark_count(label_figures), agreement, label_figures["compared_marks"]
        )

    return list(map(line, study.scheme))


def _waiting_at_the_test(study: Study) -> int:
    """People whom the entry test stopped, having skipped or reported it."""
    skipped = Assignment.objects.filter(purpose=Purpose.TEST, state=Assignment.State.SKIPPED)
    stopped = study.annotators.filter(failed_test=True, excluded=False)
    return stopped.filter(pk__in=skipped.values("annotator")).count()


def _not_given(study: Study) -> int:
    if study.annotators.filter(tickets__isnull=False, is_coder=False, recorder="").exists():
        return 0  # the crowd takes what the coders do not have
    return study.videos.filter(state=Video.State.READY, duties=None, assignments=None).count()


def _has_link(study: Study) -> bool:
    return (
        Ticket.objects.filter(annotator__study=study, revoked_at=None).exists()
        or study.open_links.filter(revoked_at=None).exists()
        or study.recruitments.exclude(launched_at=None).exists()
    )
