"""A plan as its owner sees it, on the page and in the API."""

from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from annotator.results.exchange.planning import ImportPlan

MOST_SHOWN = 20
MOST_NAMES_OFFERED = 200
MOST_FILES_OFFERED = 50
FIRST_MARKS = 5

# A finished import's preview has these parts emptied, so that erasing names and answers misses no copy.
EMPTIED: dict[str, list[object]] = {
    key: []
    for key in ("warnings", "people", "first_marks", "files", "unknown_videos", "label_uses", "labels")
}


def preview_of(plan: ImportPlan) -> dict[str, Any]:
    intervals, points, marked_ms = Counter[str](), Counter[str](), Counter[str]()
    videos, roles = defaultdict(set), defaultdict(set)
    for look in plan.looks:
        videos[look.annotator].add(look.video.name)
        roles[look.annotator].add(look.role.value)
        for viewing in look.viewings:
            if plan.label_mapping.targets[viewing.label].is_point:
                points[look.annotator] += len(viewing.points)
            else:
                intervals[look.annotator] += len(viewing.marks)
                marked_ms[look.annotator] += sum(mark.end_ms - mark.start_ms for mark in viewing.marks)
    people = [
        {
            "name": name,
            "pseudonym": plan.people[name].name if name in plan.people else "",
            "new": name in plan.people and plan.people[name].pk is None,
            "roles": sorted(roles[name]),
            "videos": len(videos[name]),
            "intervals": intervals[name],
            "points": points[name],
            "marked_ms": marked_ms[name],
        }
        for name in islice(videos, MOST_SHOWN)
    ]
    names = {label.key: label.name for label in plan.label_mapping.specs}
    marks = (
        {"video": look.video.name, "annotator": look.annotator, **mark, "label": names[mark["label"]]}
        for look in plan.looks
        for mark in plan.marks_of(look)
    )
    uses = plan.label_mapping.summary()
    by_file = plan.options.get("by_file", {})
    files = sorted(
        plan.contents.files, key=lambda row: (not row["needs_attention"], row["name"] not in by_file)
    )
    active = [] if plan.label_mapping.replaces_preset else plan.study.scheme.active
    seen = {key for look in plan.looks for key in look.keys}
    return {
        "problems": _shortened(plan.problems),
        "warnings": _shortened(plan.warnings),
        "label": uses[0]["name"] if len(uses) == 1 else "",
        "labels": [use["name"] for use in uses[:MOST_NAMES_OFFERED]],
        "label_uses": uses[:MOST_NAMES_OFFERED],
        "unseen_labels": [label.name for label in active if seen and label.key not in seen],
        "replaces_preset": plan.label_mapping.replaces_preset,
        "unknown_videos": plan.unknown_videos[:MOST_NAMES_OFFERED],
        "file_count": len(files),
        "files": files[:MOST_FILES_OFFERED],
        "most_videos_in_a_file": max((file["videos"] for file in files), default=0),
        "videos": len(set().union(*videos.values())),
        "annotators": len(videos),
        "intervals": intervals.total(),
        "points": points.total(),
        "marked_ms": marked_ms.total(),
        "people": people,
        "first_marks": list(islice(marks, FIRST_MARKS)),
    }


def _shortened(messages: list[str]) -> list[str]:
    more = len(messages) - MOST_SHOWN
    return messages[:MOST_SHOWN] + ([f"There are {more:,} more."] if more > 0 else [])
