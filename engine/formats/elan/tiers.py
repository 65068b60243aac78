"""What ELAN's tiers mean. People use a tier for a coder, for a kind of event, or for everything."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.formats.found import Found
from engine.formats.values import folded, listed
from engine.marks import Mark, Viewing
from engine.scheme import LabelSpec

_PERSON = re.compile(r"(coder|rater|annotator|observer|worker)[\s_-]*\w{1,3}")


@dataclass
class Tier:
    """`annotations` holds each one's value and times, and `vocabulary` each allowed value's description."""

    name: str
    video: str = ""
    annotator: str = ""
    annotations: list[tuple[str, Mark]] = field(default_factory=list)
    vocabulary: Mapping[str, str] = field(default_factory=dict)


def add_tiers(found: Found, tiers: Sequence[Tier]) -> None:
    """Add the tiers' marks. A label is named by the value, or `tier: value` if a person has several tiers."""
    tiers = [tier for tier in tiers if tier.annotations or tier.name != "default"]
    if _are_people(tiers):
        names = listed(dict.fromkeys(tier.name for tier in tiers))
        found.warn(f"the tiers {names} are taken to be annotators.")
        tiers = [replace(tier, annotator=tier.name) for tier in tiers]
    else:
        tiers = [replace(tier, name=subject_of(tier.name, tier.annotator)) for tier in tiers]
    tier_counts = Counter(annotator for annotator, _ in {(tier.annotator, tier.name) for tier in tiers})
    for tier in tiers:
        is_alone = tier_counts[tier.annotator] == 1
        if tier.annotator and not tier.annotations:
            found.looked(Viewing(tier.video, tier.annotator))
        values = dict.fromkeys([*(value for value, _ in tier.annotations), *tier.vocabulary] or [""])
        labels = {
            value: value if is_alone else ": ".join(filter(None, (tier.name, value))) for value in values
        }
        for value, label in labels.items():
            found.tiers[label] = tier.name, value
            if label:
                group = "" if tier.name in (tier.annotator, "default") and is_alone else tier.name
                found.definitions[label] = LabelSpec(
                    label, group=group, description=tier.vocabulary.get(value, "")
                )
        for value, mark in tier.annotations:
            found.add(Viewing(tier.video, tier.annotator, label=labels[value]), mark)


def subject_of(tier: str, annotator: str) -> str:
    """A tier's name without its annotator's, so that `gaze_ann` and `gaze_ben` can be compared."""
    name = re.escape(annotator)
    pattern = rf"^{name}[\s:_@-]+(?=\w)|(?<=\w)[\s:_@-]+{name}$|(?<=\w)\s*\({name}\)$"
    return re.sub(pattern, "", tier, flags=re.IGNORECASE) if annotator else tier


def _are_people(tiers: Sequence[Tier]) -> bool:
    """Whether the tiers stand for people: they have names like coder1, or all hold the same word."""
    names = {tier.name for tier in tiers}
    if len(names) < 2 or any(tier.annotator for tier in tiers):
        return False
    if all(_PERSON.fullmatch(folded(name)) for name in names):
        return True
    values = {folded(value) for tier in tiers for value, _ in tier.annotations}
    used = {tier.name for tier in tiers if tier.annotations}
    return (
        len(used) > 1
        and len(values) == 1
        and len(word := values.pop()) > 3
        and word not in ("true", "present")
    )
