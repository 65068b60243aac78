"""The Models and Evaluation pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.results.detection import library, queries
from annotator.results.detection.forms import EvaluationForm, TrainingForm, UploadForm
from annotator.studies.access import member, owner
from annotator.studies.models import Study


@member
def models(request: HttpRequest, study: Study) -> HttpResponse:
    """A POST trains; with no fields, by the default method."""
    form = TrainingForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        library.request_training(study, **form.options)
        return redirect("models", study.pk)
    choice = queries.choice_of(study)
    context = {
        "study": study,
        "cards": queries.model_cards(study, study.trained_models.all(), choice),
        "choice": choice,
        "form": form,
        "upload": UploadForm(),
    }
    return render(request, "detection/models.html", context)


@owner
@require_POST
def upload_model(request: HttpRequest, study: Study) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        library.add_model_file(study, **form.cleaned_data)
    else:
        messages.error(request, str(form.errors["file"][0]))
    return redirect("models", study.pk)


@owner
@require_POST
def choose_model(request: HttpRequest, study: Study, model_id: int) -> HttpResponse:
    library.choose(get_object_or_404(study.trained_models, pk=model_id))
    return redirect("models", study.pk)


@owner
@require_POST
def delete_model(request: HttpRequest, study: Study, model_id: int) -> HttpResponse:
    library.delete_model(get_object_or_404(study.trained_models, pk=model_id))
    return redirect("models", study.pk)


@owner
@require_POST
def order_chunks(request: HttpRequest, study: Study) -> HttpResponse:
    library.set_least_sure_first(study, request.POST.get("least_sure_first") == "on")
    return redirect("models", study.pk)


@member
def evaluation(request: HttpRequest, study: Study, evaluation_id: int | None = None) -> HttpResponse:
    """One evaluation in full, by default the newest, and the list of all."""
    others = queries.studies_to_test_on(study, researcher(request))
    form = EvaluationForm(
        request.POST if request.method == "POST" else None, queries.possible_splits(study), others
    )
    if form.is_valid():
        library.request_evaluation(study, **form.options)
        return redirect("evaluation", study.pk)
    if evaluation_id is not None:
        get_object_or_404(study.evaluations.only("pk", "study"), pk=evaluation_id)
    cards = queries.evaluation_cards(
        study, study.evaluations.select_related("test_study").defer("figures", "plots")
    )
    shown = next((card for card in cards if evaluation_id in (None, card.evaluation.pk)), None)
    context = {"study": study, "cards": cards, "card": shown, "form": form}
    return render(request, "detection/evaluation.html", context)


@owner
@require_POST
def delete_evaluation(request: HttpRequest, study: Study, evaluation_id: int) -> HttpResponse:
    library.delete_evaluation(get_object_or_404(study.evaluations, pk=evaluation_id))
    return redirect("evaluation", study.pk)
