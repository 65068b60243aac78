"""The final layer of a study's videos."""

from collections.abc import Iterable, Mapping, Sequence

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


def final_viewings(videos: Sequence[Video], truths: Results, attributed: bool) -> list[Viewing]:
    """The final layer, with the chosen model's predictions. With `attributed`, each mark says who made it."""
    predicted, viewings = chosen_predictions(videos), []
    for video in videos:
        for key, final in final_of(
            video, truths.get(video.pk, {}), predicted.get(video.pk, {}).values()
        ).items():
            truth = final.attributed() if attributed else final.truth
            viewings += truth.viewings(video.name, key, FINAL, video.duration_ms)
    return viewings


def require_complete(study: Study) -> None:
    """Refuse an export while the model is still predicting, as the file would silently lack videos."""
    if choice_of(study).model_id is None:
        raise InputError("The final layer needs a model. Train one, or begin to check.")
    if is_still_predicting(study, study.videos.all()):
        raise InputError("The model is still predicting some videos. Try again when its job has finished.")
