from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotator.studies.access import owner
from annotator.studies.design.changing import save_design
from annotator.studies.design.examples import delete_example, request_cut
from annotator.studies.design.forms import MAX_EXAMPLE_S, Design, ExampleForm
from annotator.studies.models import Study, Video
from annotator.studies.videos.clips import video_clip


@owner
def settings(request: HttpRequest, study: Study) -> HttpResponse:
    # A copy, so that the page's frame does not show a name that was refused.
    design = Design(Study.objects.get(pk=study.pk), request.POST or None)
    if not design.apply():
        return render(request, "studies/design/settings.html", {"study": study, "design": design})
    kept = save_design(design.study)
    messages.success(request, "Saved. Chunks that people already have keep the rules that they came with.")
    if kept and {"chunk_s", "overlap_s"} & set(design.form.changed_data):
        messages.warning(
            request, f"Work has begun on {kept} video{pluralize(kept)}, whose chunks stay as they are."
        )
    return redirect("settings", study.pk)


@owner
def examples(request: HttpRequest, study: Study) -> HttpResponse:
    context = {
        "study": study,
        "examples": study.examples.select_related("video"),
        "videos": study.videos.filter(state=Video.State.READY),
    }
    return render(request, "studies/design/examples.html", context)


@owner
def pick_example(request: HttpRequest, study: Study, video_id: int) -> HttpResponse:
    video = get_object_or_404(study.videos, pk=video_id)
    clip = video_clip(video)
    if clip is None:
        messages.warning(request, f"{video.name} is being prepared. Try again in a moment.")
        return redirect("examples", study.pk)
    if "clip" in request.GET:
        return JsonResponse(clip)
    form = ExampleForm(request.POST or None, video)
    if not form.is_valid():
        context = {"study": study, "video": video, "clip": clip, "form": form, "longest_s": MAX_EXAMPLE_S}
        return render(request, "studies/design/pick_example.html", context)
    with transaction.atomic():
        form.example.save()
        request_cut(form.example)
    return redirect("examples", study.pk)


@owner
@require_POST
def remove_example(request: HttpRequest, study: Study, example_id: int) -> HttpResponse:
    delete_example(get_object_or_404(study.examples, pk=example_id))
    return redirect("examples", study.pk)
