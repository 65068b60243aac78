from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from annotator.accounts.views import researcher
from annotator.studies.access import owner
from annotator.studies.design import rules
from annotator.studies.design.examples import add_example, delete_example, film_of
from annotator.studies.design.forms import MAX_EXAMPLE_S, ExampleForm
from annotator.studies.design.settings import SettingsPage
from annotator.studies.design.starting import scheme_file, starts_for
from annotator.studies.models import Audience, Study, Video
from annotator.studies.models.study import ENGAGEMENT_INSTRUCTIONS
from annotator.studies.videos.clips import video_clip


@owner
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    design = SettingsPage(request, study)
    kept = design.save() if request.method == "POST" else None
    if kept is None:
        data = design.scheme_data | {
            "read_url": reverse("api_scheme_reading", args=[study.pk]),
            "preset_instructions": ENGAGEMENT_INSTRUCTIONS,
            "palette": rules.PALETTE,
            "max_labels": rules.MAX_LABELS,
            "max_questions": rules.MAX_QUESTIONS,
        }
        starts = starts_for(researcher(request), besides=study)
        context = {"study": study, "design": design, "data": data, "starts": starts}
        return render(request, "studies/design/settings.html", context)
    messages.success(
        request, "Saved. Chunks that people already have keep the labels and rules that they came with."
    )
    if kept:
        messages.warning(
            request, f"Work has begun on {kept} video{pluralize(kept)}, whose chunks stay as they are."
        )
    return redirect("settings", study.pk)


@owner
def download_scheme(request: HttpRequest, study: Study) -> HttpResponse:
    name = f"{slugify(study.name, allow_unicode=True)[:80] or 'study'}-scheme.json"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(scheme_file(study.scheme), content_type="application/json", headers=headers)


@owner
def examples(request: HttpRequest, study: Study) -> HttpResponse:
    examples = study.examples.select_related("video__study", "label")
    context = {
        "study": study,
        "examples": [(each, film_of(each, Audience.CROWD)) for each in examples],
        "videos": study.videos.filter(state=Video.State.READY),
    }
    return render(request, "studies/design/examples.html", context)


@owner
def pick_example(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    clip = video_clip(video, Audience.MEMBERS)
    if clip is None:
        messages.warning(request, f"{video.name} is being prepared. Try again in a moment.")
        return redirect("examples", study.pk)
    if "clip" in request.GET:
        return JsonResponse(clip)
    form = ExampleForm(request.POST or None, video)
    if not form.is_valid():
        context = {"study": study, "video": video, "clip": clip, "form": form, "longest_s": MAX_EXAMPLE_S}
        return render(request, "studies/design/pick_example.html", context)
    add_example(form.example)
    return redirect("examples", study.pk)


@owner
@require_POST
def remove_example(request: HttpRequest, study: Study, example_id: int) -> HttpResponse:
    delete_example(get_object_or_404(study.examples, pk=example_id))
    return redirect("examples", study.pk)
