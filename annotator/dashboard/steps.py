"""What a researcher should do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from annotator.dashboard.progress import Viewings


@dataclass(frozen=True)
class StudyFacts:
    """The facts about a study that decide its next step. The first three count videos."""

    videos: int
    ready: int
    released: int
    has_labels: bool
    has_question: bool  # whether the preset question has been replaced
    has_link: bool
    has_marks: bool
    has_coders: bool
    not_given: int  # videos that nobody has, in a study with coders and no crowd
    with_coders: int  # videos or chunks that coders have yet to submit
    viewings: Viewings  # on released videos
    failed_jobs: int
    troubled_payments: int
    to_review: int
    stopped_at_test: int  # people who skipped or reported an entry test
    has_model: bool
    model_is_behind: bool
    is_training: bool
    evaluated: bool


class Step(NamedTuple):
    """A suggestion with a button. `route` is the URL name of its page; if empty, it trains a model."""

    title: str
    text: str
    action: str
    route: str
    done: bool = False


TRAIN = Step("Train a model", "It learns from the consensus so far, and then marks every video.", "Train", "")
ADD_LABELS = Step(
    "Add labels",
    "Say what people should mark. Nothing is handed out until there is a label.",
    *("Open the settings", "settings"),
)
SHARE_OUT = Step(
    "Share out the videos",
    "Give each coder their part, and some videos to two of them.",
    *("Open the coders", "coders"),
)
ENOUGH_TO_TRAIN = 0.5  # of the viewings wanted; until then, collecting is the better advice


def first_steps(study: StudyFacts) -> list[Step]:
    """The steps from an empty study to its first link. There are none once it has a link or marks."""
    if study.has_marks or (study.released and study.has_link):
        return []
    preparing = study.videos and not study.ready
    return [
        Step(
            "Add videos",
            "They are being prepared. You can go on meanwhile."
            if preparing
            else "Upload the recordings as the camera made them. Linger cuts them into short chunks.",
            *("Upload videos", "videos", study.videos > 0),
        ),
        Step(
            "Say what to mark",
            "Name your labels and write instructions. The preset has one label, for engagement.",
            *("Open the settings", "settings", study.has_question or study.released > 0),
        )
        if study.has_labels
        else ADD_LABELS,
        Step(
            "Release the videos",
            "Annotators see a video only once you release it. Black out any private stretches first.",
            *("Choose videos", "videos", study.released > 0),
        ),
        SHARE_OUT._replace(done=not study.not_given)
        if study.has_coders
        else Step(
            "Send a link",
            "People mark in their browser, with no account. For your own lab, open Coders instead.",
            *("Make a link", "links", study.has_link),
        ),
    ]


def next_step(study: StudyFacts) -> Step:
    return next(_open_steps(study))


def _open_steps(study: StudyFacts) -> Iterator[Step]:
    """The steps that apply to the study now, the most pressing first."""
    if count := study.troubled_payments:
        text = f"{count} payment{pluralize(count, ' needs,s need')} your decision. The ledger says why."
        yield Step("Settle the payments", text, "Open the ledger", "crowd:ledger")
    if count := study.to_review:
        text = f"{count} submission{pluralize(count, ' waits,s wait')} for approval and pay."
        yield Step("Review the work", text, "Review", "crowd:review")
    if count := study.failed_jobs:
        text = f"{count} job{pluralize(count, ' has,s have')} failed. You can read why, and retry."
        yield Step("Look at what failed", text, "Open the jobs", "jobs")
    if not study.has_labels:
        yield ADD_LABELS
    if count := study.stopped_at_test:
        who = f"{count} {pluralize(count, 'person,people')}"
        text = f"{who} skipped or reported an entry test, and cannot go on."
        yield Step("Decide whom to let in", text, "Open the tests", "references")
    if study.not_given:
        yield SHARE_OUT
    if count := study.with_coders:
        text = f"The coders have {count:,} more to submit. Their marks appear here when they do."
        yield Step("Wait for the coders", text, "Open the coders", "coders")
    if study.has_coders and study.has_marks and not (study.viewings.left or study.has_model):
        text = "The coding is finished. See how far the coders agree, reconcile them, and then open Analyse."
        yield Step("Check the reliability", text, "Open the agreement", "agreement")
    if not study.has_marks:
        text = "Send your links to annotators. Their marks appear here as they submit."
        yield Step("Wait for the first marks", text, "Open the links", "links")
    if study.is_training:
        text = "When it is done, each timeline shows its prediction beside the consensus."
        yield Step("A model is being trained", text, "Open the timelines", "timelines")
    can_train = study.ready and not study.has_model  # imported marks may have come without their videos
    if can_train and (study.viewings.share or 0) >= ENOUGH_TO_TRAIN:
        yield TRAIN
    if count := study.viewings.left:
        text = f"{count:,} task{pluralize(count, ' is,s are')} left. A task is one person marking one chunk."
        yield Step("Collect the remaining marks", text, "Open the links", "links")
    if can_train:
        yield TRAIN
    if study.model_is_behind:
        yield TRAIN._replace(title="Train again", text="The marks have changed since the model was trained.")
    if (count := study.ready - study.released) > 0:
        text = f"Annotators cannot see {count} video{pluralize(count)} yet."
        yield Step("Release more videos", text, "Choose videos", "videos")
    if not study.evaluated and study.ready > 1:
        text = "Find out how well a model marks videos that it did not learn from."
        yield Step("Evaluate the model", text, "Open the evaluation", "evaluation")
    text = "The report is one file that holds the figures and a methods paragraph for your paper."
    yield Step("Download the report", text, "Open the report", "report")
