"""The job that completes a model.

It trains on what is at hand, which at first is motion alone, and predicts every video. It then has the
pictures read, a minute's work at a time so that other jobs get their turn, and trains and predicts again.
"""

import time
from collections.abc import Sequence
from typing import Any

from annotator.jobs.attempt import Attempt
from annotator.results.detection.corpus import StoredFootage, corpus_of, footage_of
from annotator.results.detection.jobs import READ_PICTURES
from annotator.results.detection.library import offer_as_choice, take_over
from annotator.results.detection.models import Prediction, TrainedModel
from annotator.results.detection.queries import labels_stamp
from annotator.results.detection.storing import store_predictions
from annotator.storage import media
from annotator.storage.scratch import scratch_folder
from annotator.studies import events
from annotator.studies.locking import commit_in_turn
from annotator.studies.models import Video
from annotator.studies.videos.files import discard, provisional_folder
from engine.detection.corpus import Corpus
from engine.detection.model import Model, predict, train_and_try
from engine.detection.model_file import OutdatedModelError, load_model, save_model
from engine.errors import InputError
from engine.pictures.weights import DINOV2, NoWeightsError
from engine.progress import Progress, part_of

TURN_S = 60


def complete_model(attempt: Attempt, model_id: int) -> None:
    row = TrainedModel.objects.select_related("study").filter(pk=model_id).first()
    if row is None:
        return
    turn_ends = time.monotonic() + TURN_S
    progress: Progress = attempt.progress
    model = _stored_model(row)
    if model is None:
        model, progress = _train(attempt, row, part_of(progress, 0, 0.9)), part_of(progress, 0.9, 1)
    elif not row.ready:
        _adopt(attempt, row, model)
    elif row.wants_pictures and _read_pictures(attempt, row, turn_ends, part_of(progress, 0, 0.7)):
        model, progress = _train(attempt, row, part_of(progress, 0.7, 0.9)), part_of(progress, 0.9, 1)
    finished, problems = _predict_the_rest(attempt, row, model, turn_ends, progress)
    with commit_in_turn(attempt, row.study_id):
        if finished and row.by_checking:
            take_over(row)
        events.PREDICTED.announce(row.study)
        if row.wants_pictures or not finished:
            READ_PICTURES.request(row.study_id, subject=row.title, model_id=row.pk)
    if problems:
        raise problems[0]


def _stored_model(row: TrainedModel) -> Model | None:
    """The saved model, or None if it must be trained because it is new or its format is outdated."""
    if not row.file_key:
        return None
    try:
        with media.fetched(row.file_key) as path:
            return load_model(path, row.uploaded_as or row.title)
    except OutdatedModelError:
        if row.uploaded_as:
            raise
        row.wants_pictures |= row.pictures
        return None


def _labelled(corpus: Corpus) -> list[StoredFootage]:
    return [video for video, _ in corpus.labelled if isinstance(video, StoredFootage)]


def _read_pictures(attempt: Attempt, row: TrainedModel, turn_ends: float, progress: Progress) -> bool:
    """Compute picture features for a while. Returns whether all labelled videos now have them."""
    unread = [video for video in _labelled(corpus_of(row.study)) if not video.has_pictures]
    try:
        if unread and not DINOV2.are_here():
            DINOV2.fetch(part_of(progress, 0, 0.2))
            progress = part_of(progress, 0.2, 1)
        for done, video in enumerate(unread):
            if done and time.monotonic() > turn_ends:
                return False
            video.pictures(part_of(progress, done / len(unread), (done + 1) / len(unread)))
    except NoWeightsError as error:
        with attempt.commit():
            _update(row, wants_pictures=False, no_pictures_because=str(error))
        return False
    return True


def _train(attempt: Attempt, row: TrainedModel, progress: Progress) -> Model:
    stamp = labels_stamp(row.study)  # taken first, so that labels which arrive meanwhile count as newer
    corpus = corpus_of(row.study)
    videos = _labelled(corpus)
    if not videos and row.study.videos.filter(state=Video.State.AWAITED).exists():
        raise InputError("The marked videos have no files yet, and a model needs them. Add them on Videos.")
    pictures = row.wants_pictures and all(video.has_pictures for video in videos)
    training = train_and_try(corpus.labelled, row.method, row.trees, progress, corpus.rule.groups, pictures)
    names = {key: row.study.scheme[key].name for key in training.model.labels.names}
    model = training.model.renamed(names)  # a downloaded model speaks of labels by their names
    with scratch_folder() as scratch, provisional_folder(f"{row.study.folder}/models") as (folder, keep):
        save_model(model, scratch / "model")
        media.put(scratch / "model", f"{folder}/model")
        with commit_in_turn(attempt, row.study_id):
            keep()
            discard(row.file_key)
            if model.pictures == row.pictures:
                row.predictions.all().delete()  # otherwise they serve until better ones replace them
            _mark_ready(
                row,
                model,
                {name: key for key, name in names.items()},
                file_key=f"{folder}/model",
                video_ids=[video.video.pk for video in videos],
                labels_stamp=stamp,
                wants_pictures=row.wants_pictures and not model.pictures,
            )
            by_content = {video.fingerprint(): training.held_out.get(video.name) for video in videos}
            for video in row.study.videos.filter(content_hash__in=by_content):
                if found := by_content[video.content_hash]:
                    store_predictions(row, video, found.labels, Prediction.Basis.HELD_OUT, found.unfamiliar)
    return model


def _adopt(attempt: Attempt, row: TrainedModel, model: Model) -> None:
    """Match an uploaded model's labels to the study's labels by name."""
    scheme, names = row.study.scheme, model.labels.names
    given = scheme.get(row.label_keys.get("", "")) or scheme.only
    labels = {names[0]: given} if given and len(names) == 1 else {name: scheme.named(name) for name in names}
    keys = {
        name: label.key
        for name, label in labels.items()
        if label and label.is_point == (name in model.labels.points)
    }
    if not keys:
        raise InputError(
            f"None of this model's labels ({', '.join(names) or 'it has no name'}) is in the study, "
            "by name and kind. Rename a label, or upload it again and say which label it marks."
        )
    with commit_in_turn(attempt, row.study_id):
        _mark_ready(row, model, keys)


def _mark_ready(row: TrainedModel, model: Model, keys: dict[str, str], **fields: Any) -> None:
    is_new = not row.ready
    _update(
        row,
        ready=True,
        method=model.method,
        pictures=model.pictures,
        label_keys=keys,
        video_count=len(model.fingerprints),
        labelled_ms=model.labelled_ms,
        held_out=model.verdict.renamed(keys).as_json() if model.verdict else None,
        **fields,
    )
    row.study.scheme.use(row.study.scheme.present(keys.values()))
    if is_new and not row.by_checking:
        offer_as_choice(row)


def _update(row: TrainedModel, **fields: Any) -> None:
    TrainedModel.objects.filter(pk=row.pk).update(**fields)
    row.refresh_from_db()


def _predict_the_rest(
    attempt: Attempt, row: TrainedModel, model: Model, turn_ends: float, progress: Progress
) -> tuple[bool, Sequence[InputError]]:
    """Predict the remaining videos, and return whether all were reached.

    A video that fails does not stop the others.
    """
    done = row.predictions.filter(pictures=row.pictures).values("video")
    videos = list(row.study.videos.filter(state=Video.State.READY).exclude(pk__in=done))
    problems: list[InputError] = []
    for index, video in enumerate(videos):
        footage = footage_of(video)
        if (
            model.pictures
            and index > len(problems)
            and time.monotonic() > turn_ends
            and not footage.has_pictures
        ):
            return False, []
        try:
            found = predict(model, footage, part_of(progress, index / len(videos), (index + 1) / len(videos)))
        except InputError as error:
            problems.append(error)
            continue
        basis = (
            Prediction.Basis.TRAINED_ON
            if video.content_hash in model.fingerprints
            else Prediction.Basis.UNSEEN
        )
        by_key = {key: found.labels[name] for name, key in row.label_keys.items()}
        with commit_in_turn(attempt, row.study_id):
            if Video.objects.filter(pk=video.pk).exists():
                store_predictions(row, video, by_key, basis, found.unfamiliar)
    return True, problems
