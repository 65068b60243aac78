"""The settings form's preview: the annotators' page with the form's unsaved values."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from annotator.studies.access import owner
from annotator.studies.design.settings import SettingsPage
from annotator.studies.models import Audience, Chunk, Study
from annotator.studies.videos.clips import chunk_clip
from annotator.work.briefing import briefing
from annotator.work.tasks import describe_rules


@owner
def preview_design(request: HttpRequest, study: Study) -> HttpResponse:
    chunks = Chunk.objects.filter(video__study=study, withdrawn=False)
    # An open preview checks whether its clip may still be shown.
    if (shown := request.GET.get("clip", "")).isdecimal():
        return JsonResponse({"clip": chunk_clip(get_object_or_404(chunks, pk=shown), Audience.CROWD)})
    if request.method == "POST":
        design = SettingsPage(request, study)
        if (unsaved := design.unsaved()) is None:
            return render(request, "work/preview.html", {"study": study, "errors": design.errors}, status=400)
        study = unsaved
    chunk = chunks.first()
    clip = chunk and chunk_clip(chunk, Audience.CROWD)
    rules = describe_rules(study.scheme.specs)
    task = None
    if chunk and clip and rules["labels"]:
        task = {"clip": clip, "clip_url": f"{request.path}?clip={chunk.pk}", **rules}
    context = {"task": task, "ask_consent": bool(study.consent)}
    return render(request, "work/preview.html", briefing(study, Audience.CROWD) | context)
