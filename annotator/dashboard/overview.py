"""What the overview says of a study."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.utils import timezone

from annotator.crowd.budget import spending
from annotator.crowd.queue import waiting_submissions
from annotator.dashboard import progress, steps
from annotator.dashboard.listing import VIDEOS_PER_PAGE
from annotator.dashboard.methods import duration_text
from annotator.jobs import queue
from annotator.jobs.models import Job, Lane
from annotator.results.detection.jobs import TRAIN
from annotator.results.detection.queries import chosen_card
from annotator.results.truth.models import VideoConsensus
from annotator.results.truth.places import savings
from annotator.results.truth.queries import stored_agreement
from annotator.studies.models import Study, Video
from annotator.studies.videos.jobs import stalled_blackouts
from annotator.work.models import Ticket

MOST_LISTED = 8  # of the people at work, and of the jobs
FRESH = timedelta(days=1)  # an older failure is still listed, but no longer the next step


def overview_context(study: Study, page_number: str | None) -> dict[str, Any]:
    videos = list(study.videos.only("study", "name", "state", "released", "duration_ms"))
    ready = [video for video in videos if video.state == Video.State.READY]
    released = [video for video in ready if video.released]
    labels = progress.labels_by_video(study)
    # Short jobs follow every submission and are gone in a moment: listed, they would only flicker.
    jobs = queue.needing_attention(study.pk).exclude(lane=Lane.SHORT, error="")
    working, money, card = progress.at_work(study), spending(study), chosen_card(study)
    standing = steps.Standing(
        videos=len(videos),
        ready=len(ready),
        released=sum(video.released for video in videos),
        has_question=study.instructions != Study().instructions,
        has_link=_has_link(study),
        has_marks=VideoConsensus.objects.filter(video__study=study, people__gt=0).exists(),
        labels=progress.total(labels[video.pk] for video in released if video.pk in labels),
        failed_jobs=jobs.filter(state=Job.State.FAILED, finished_at__gt=timezone.now() - FRESH).count(),
        troubled_payments=money.troubled if money else 0,
        to_review=waiting_submissions(study).count() if money else 0,
        has_model=card is not None,
        model_is_behind=bool(card and card.newer_labels),
        is_training=jobs.filter(function=TRAIN.function, state__in=Job.UNFINISHED).exists(),
        evaluated=study.evaluations.exists(),
    )
    first_steps = steps.first_steps(standing)
    page = Paginator(videos, VIDEOS_PER_PAGE).get_page(page_number)
    return {
        "study": study,
        "stalled": stalled_blackouts(study),
        "first_steps": first_steps,
        "next_step": next((step for step in first_steps if not step.done), None) or steps.next_step(standing),
        "page": page,
        "progress": progress.with_chunks(list(page), labels),
        "duration": duration_text(sum(video.duration_ms for video in videos)),
        "released": standing.released,
        "labels": progress.total(labels.values()),
        "savings": savings(study),
        "agreement": stored_agreement(study) or {"frame_f1": None},
        "model": card and card.model,
        "model_f1": card.verdict.results[0].score if card and card.verdict and card.verdict.results else None,
        "spending": money,
        "working": list(working[:MOST_LISTED]),
        "working_count": working.count(),
        "jobs": list(jobs[:MOST_LISTED]),
        "job_count": jobs.count(),
    }


def _has_link(study: Study) -> bool:
    return (
        Ticket.objects.filter(annotator__study=study, revoked_at=None).exists()
        or study.open_links.filter(revoked_at=None).exists()
        or study.recruitments.exclude(launched_at=None).exists()
    )
