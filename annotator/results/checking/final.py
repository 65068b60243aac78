"""The final layer of a study's videos."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from annotator.results.detection.predictions import VisiblePrediction, chosen_predictions
from annotator.results.detection.queries import choice_of, is_still_predicting
from annotator.results.truth.queries import LabelResult, Results
from annotator.results.truth.viewings import rule_of
from annotator.studies.models import Study, Video
from engine.checking.final import Final, join
from engine.errors import InputError
from engine.marks import Role, Viewing

FINAL = "final"
"""What files call its annotator."""


def final_of(
    video: Video, results: Mapping[str, LabelResult], predictions: Iterable[VisiblePrediction]
) -> dict[str, Final]:
    """The final layer by label key.

    A label that the model lacks stays unseen wherever people did not look.
    """
    return join(
        {key: result.truth for key, result in results.items()},
        {key: result.decided_by(Role.CHECKED) for key, result in results.items()},
        {prediction.row.label: prediction.truth for prediction in predictions},
        rule_of(video.study).groups,
    )


def each_final(videos: Sequence[Video], truths: Results) -> Iterator[tuple[Video, str, Final]]:
    """The final layer of each video and label key, with the chosen model's predictions."""
    predicted = chosen_predictions(videos)
    for video in videos:
        finals = final_of(video, truths.get(video.pk, {}), predicted.get(video.pk, {}).values())
        yield from ((video, key, final) for key, final in finals.items())


def final_viewings(videos: Sequence[Video], truths: Results) -> list[Viewing]:
    """The final layer for a file, in which each mark says who made it."""
    return [
        viewing
        for video, key, final in each_final(videos, truths)
        for viewing in final.attributed().viewings(video.name, key, FINAL, video.duration_ms)
    ]


def require_complete(study: Study) -> None:
    """Refuse an export while the model is still predicting, as the file would silently lack videos."""
    if choice_of(study).model_id is None:
        raise InputError("The final layer needs a model. Train one, or begin to check.")
    if is_still_predicting(study, study.videos.all()):
        raise InputError("The model is still predicting some videos. Try again when its job has finished.")
