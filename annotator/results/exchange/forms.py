"""The options of an import, to and from the fields of its page."""

from collections import defaultdict
from typing import Any

from django.http import QueryDict

from annotator.results.exchange.models import Import
from annotator.results.exchange.options import TITLES, ImportOptions
from annotator.results.exchange.serializers import ImportOptionsSerializer
from annotator.studies.models import Video
from annotator.web.api import validated

SWITCHES = ("skip_unknown_videos", "await_unknown_videos", "all_labels_seen")


def options_in(form: QueryDict, batch: Import) -> ImportOptions:
    """The import's options with the form's changes. Its fields are numbered like the preview's rows."""
    preview, options = batch.preview, defaultdict[str, Any](dict, batch.options)
    options |= {name: form[name] for name in ("label", *TITLES) if name in form}
    if "has_options" in form:  # a box that is not ticked sends nothing
        options |= {name: name in form for name in SWITCHES}
    for number, file in enumerate(preview.get("files", ())):
        fields = {name: form[key] for name in (*TITLES, "skip") if (key := f"file-{number}-{name}") in form}
        if fields:
            options["by_file"] = options["by_file"] | {file["name"]: {k: v for k, v in fields.items() if v}}
    for number, name in enumerate(preview.get("unknown_videos", ())):
        if (chosen := form.get(f"video-{number}")) is not None:
            others = {old: new for old, new in options["video_names"].items() if old != name}
            options["video_names"] = others | ({name: chosen} if chosen else {})
    for number, use in enumerate(preview.get("label_uses", ())):
        if (chosen := form.get(f"label-{number}", use["label"])) != use["label"]:
            options["label_names"] = options["label_names"] | {use["name"]: chosen}
    return validated(ImportOptionsSerializer, {name: value for name, value in options.items() if value != ""})


def rows_of(batch: Import) -> dict[str, Any]:
    """The preview's files and unknown videos, each with what was chosen for it.

    A file about several videos gets no Video field, because naming one would leave the others out.
    """
    preview, options = batch.preview, batch.options
    by_file, videos = options.get("by_file", {}), options.get("video_names", {})
    files = [
        {
            **file,
            "prefix": f"file-{number}-",
            "options": by_file.get(file["name"], {}),
            "asks_for_video": file["videos"] < 2,
        }
        for number, file in enumerate(preview.get("files", ()))
    ]
    return {
        "files": files,
        "has_films": batch.study.videos.exclude(state=Video.State.AWAITED).exists(),
        "asks_for_one_video": preview.get("most_videos_in_a_file", 0) < 2,
        "unknown_videos": [
            {"name": name, "chosen": videos.get(name, "")} for name in preview.get("unknown_videos", ())
        ],
    }
