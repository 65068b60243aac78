"""Adding, choosing and deleting a study's models and evaluations."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.jobs.models import Job
from annotator.results.detection.jobs import EVALUATE, PREDICT, TRAIN, request_predictions, request_ranking
from annotator.results.detection.models import Choice, Evaluation, TrainedModel
from annotator.results.detection.queries import choice_of
from annotator.results.uploads import stored_upload
from annotator.storage import media
from annotator.studies import events
from annotator.studies.locking import lock_study
from annotator.studies.models import Study
from annotator.studies.videos.files import discard
from engine.detection.registry import DEFAULT_COMPARISON, DEFAULT_METHOD, DEFAULT_TREES, METHODS
from engine.errors import InputError

MAX_MODELS = 100
MAX_EVALUATIONS = 100


@transaction.atomic
def request_training(
    study: Study,
    method: str = DEFAULT_METHOD,
    trees: int = DEFAULT_TREES,
    pictures: bool = True,
    by_checking: bool = False,
) -> TrainedModel:
    """Request a new model. A repeated request is merged with one that has not started yet."""
    lock_study(study.pk)
    asked = {"method": method, "trees": trees, "wants_pictures": pictures and METHODS[method].reads_pictures}
    for model in study.trained_models.filter(ready=False, **asked):
        if TRAIN.jobs(model_id=model.pk).filter(state=Job.State.PENDING).exists():
            return model
    _require_room(study.trained_models.count(), MAX_MODELS, "models")
    model = study.trained_models.create(**asked, by_checking=by_checking)
    TRAIN.request(study.pk, subject=model.title, model_id=model.pk)
    return model


def add_model_file(study: Study, file: UploadedFile, label: str = "") -> TrainedModel:
    """Store an uploaded model for a job to read. If it has one label, `label` says which that is."""
    keys = {"": study.scheme.pick(label).key} if label else {}
    _require_room(study.trained_models.count(), MAX_MODELS, "models")
    with stored_upload(file, f"{study.folder}/models") as key:
        model = study.trained_models.create(uploaded_as=file.name or "model", file_key=key, label_keys=keys)
        PREDICT.request(study.pk, subject=model.uploaded_as, model_id=model.pk)
    return model


def download_url(model: TrainedModel) -> str:
    _require_ready(model)
    return media.signed_url(model.file_key, download_as=f"{model.method}-{model.pk}.linger")


@transaction.atomic
def choose(model: TrainedModel) -> None:
    _require_ready(model)
    Choice.objects.update_or_create(study_id=model.study_id, defaults={"model": model, "by_hand": True})
    request_predictions(model)


def offer_as_choice(model: TrainedModel) -> None:
    """Choose this model if it is the first.

    Until a person chooses, a newer model of the same or the default method takes over.
    """
    choice, _ = Choice.objects.select_for_update().get_or_create(study_id=model.study_id)
    renews = choice.model and not model.uploaded_as and model.method in (choice.model.method, DEFAULT_METHOD)
    if not choice.model or (renews and not choice.by_hand):
        choice.model, choice.by_hand = model, False
        choice.save()


def take_over(model: TrainedModel) -> None:
    """Choose a model that checking trained.

    Call this once it has predicted every video, so that no video lacks marks.
    """
    models = model.study.trained_models
    if not models.filter(pk__gt=model.pk, ready=True).exists():
        offer_as_choice(model)
    for older in models.filter(by_checking=True, pk__lt=model.pk).exclude(
        pk=choice_of(model.study).model_id or 0
    ):
        delete_model(older)


@transaction.atomic
def set_least_sure_first(study: Study, wanted: bool) -> None:
    Choice.objects.update_or_create(study=study, defaults={"least_sure_first": wanted})
    request_ranking(study.pk)


@transaction.atomic
def delete_model(model: TrainedModel) -> None:
    """Delete a model. If it was the chosen one, the newest other model is chosen."""
    lock_study(model.study_id)
    TRAIN.jobs(model_id=model.pk).delete()
    model.refresh_from_db()  # its job may have stored a file just now
    discard(model.file_key)
    events.PREDICTED.announce(model.study)
    heir = model.study.trained_models.filter(ready=True).exclude(pk=model.pk).first()
    if Choice.objects.filter(model=model).update(model=heir, by_hand=False) and heir:
        request_predictions(heir)
    model.delete()


@transaction.atomic
def request_evaluation(
    study: Study,
    split: str = "recorder",
    methods: Sequence[str] = DEFAULT_COMPARISON,
    trees: int = DEFAULT_TREES,
    test_study: Study | None = None,
    pictures: bool = True,
) -> Evaluation:
    """Request an evaluation. A `test_study` replaces the split; the caller checks that the user owns it."""
    _require_room(study.evaluations.count(), MAX_EVALUATIONS, "evaluations")
    evaluation = study.evaluations.create(
        split="test" if test_study else split,
        test_study=test_study,
        pictures=pictures,
        methods=list(dict.fromkeys(methods)),
        trees=trees,
    )
    EVALUATE.request(study.pk, subject=evaluation.title, evaluation_id=evaluation.pk)
    return evaluation


@transaction.atomic
def delete_evaluation(evaluation: Evaluation) -> None:
    EVALUATE.jobs(evaluation_id=evaluation.pk).delete()
    evaluation.delete()


def _require_ready(model: TrainedModel) -> None:
    if not model.ready:
        raise InputError(f"{model.title} is not ready. Wait for its job to finish.")


def _require_room(count: int, most: int, things: str) -> None:
    if count >= most:
        raise InputError(f"A study can keep {most} {things}. Delete some that you no longer need.")
