from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.dashboard.listing import ORDERS, SortOrder
from annotator.studies.models import Label, Scheme, Video

LIMITS = [("", "Any"), *((limit, f"Under {limit}") for limit in ("0.9", "0.8", "0.7", "0.6", "0.5"))]


def _limit(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, widget=forms.Select(choices=LIMITS))


def _choices(values: Iterable[str]) -> list[tuple[str, str]]:
    return [("", "All"), *((value, value) for value in sorted(set(values) - {""}))]


class FilterForm(forms.Form):
    """Which videos to list, and in what order. A value that makes no sense is reported, and left out."""

    q = forms.CharField(
        label="Search the descriptions", required=False, max_length=200, widget=forms.SearchInput
    )
    video = forms.IntegerField(required=False, widget=forms.HiddenInput)
    label = forms.ChoiceField(required=False)
    recorder = forms.ChoiceField(required=False)
    scenario = forms.ChoiceField(required=False)
    agreement_under = _limit("Agreement")
    model_f1_under = _limit("Model F1")
    sort = forms.ChoiceField(
        label="Sort by", required=False, choices=[(name, order.title) for name, order in ORDERS.items()]
    )

    def __init__(self, query: QueryDict, videos: Sequence[Video], scheme: Scheme) -> None:
        super().__init__(query)
        self._scheme = scheme
        self.fields["label"] = forms.ChoiceField(
            label="Label",
            required=False,
            choices=[("", "All"), *((label.key, label.name) for label in scheme)],
            widget=forms.Select if len(scheme) > 1 else forms.HiddenInput,
        )
        for name in ("recorder", "scenario"):
            choices = _choices(getattr(video, name) for video in videos)
            self.fields[name] = forms.ChoiceField(label=name.capitalize(), required=False, choices=choices)
        self.full_clean()

    def chosen(self, name: str) -> Any:
        return self.cleaned_data.get(name)

    @property
    def labels(self) -> list[Label]:
        return [label for label in self._scheme if self.chosen("label") in (None, "", label.key)]

    def admits(self, video: Video) -> bool:
        of_video = {"video": video.pk, "recorder": video.recorder, "scenario": video.scenario}
        return all(self.chosen(name) in (None, "", value) for name, value in of_video.items())

    @property
    def limits(self) -> dict[str, float]:
        chosen = {figure: self.chosen(f"{figure}_under") for figure in ("agreement", "model_f1")}
        return {figure: limit for figure, limit in chosen.items() if limit is not None}

    @property
    def order(self) -> SortOrder:
        return ORDERS[self.chosen("sort") or "name"]
