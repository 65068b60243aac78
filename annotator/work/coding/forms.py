from collections.abc import Sequence
from typing import Any

from django import forms

from annotator.studies.models import Study, Video
from annotator.studies.videos.columns import default_condition, facets
from annotator.work.coding.roster import working_coders
from annotator.work.links import PersonalForm
from annotator.work.models import Annotator, CodingPlan


class NamesForm(PersonalForm):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["names"].label = "Add coders, one name on each line"


class SharingForm(forms.Form):
    coders = forms.MultipleChoiceField(
        label="Among",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one coder."},
    )
    unit = forms.ChoiceField(label="Give out", choices=CodingPlan.Unit.choices)
    double_percent = forms.IntegerField(
        label="Double-code (%)",
        min_value=0,
        max_value=100,
        help_text="How much a second coder gets too, so that you can measure agreement.",
    )
    condition = forms.ChoiceField(
        label="Balance across",
        required=False,
        help_text="Choose your conditions, and each is shared out and double-coded evenly.",
    )

    def __init__(
        self, data: Any, study: Study, plan: CodingPlan, coders: Sequence[Annotator], videos: Sequence[Video]
    ) -> None:
        self.by_id = {str(coder.pk): coder for coder in coders if not coder.excluded}
        ticked = [str(coder.pk) for coder in working_coders(study)]
        initial = {"coders": ticked, "unit": plan.unit, "double_percent": plan.double_percent}
        super().__init__(data, initial=initial | {"condition": usual_condition(study, plan, videos)})
        among = [(key, coder.known_as) for key, coder in self.by_id.items()]
        within = [("", "All videos"), *((name, f"Each {name}") for name in facets(study, videos))]
        self.fields["coders"].choices, self.fields["condition"].choices = among, within  # type: ignore[attr-defined]

    def clean_coders(self) -> list[Annotator]:
        return [self.by_id[key] for key in dict.fromkeys(self.cleaned_data["coders"])]


def usual_condition(study: Study, plan: CodingPlan, videos: Sequence[Video]) -> str:
    """The condition of the last draw, so that later videos are drawn in the same way."""
    is_kept = plan.condition in facets(study, videos) or (plan.drawn and not plan.condition)
    return plan.condition if is_kept else default_condition(study, videos)


class CodingOptionsForm(forms.Form):
    hide_names = forms.BooleanField(
        required=False,
        label="Hide the videos’ names from coders",
        help_text="Names often give conditions away. Each coder sees numbers of their own instead.",
    )
    crowd_too = forms.BooleanField(
        required=False,
        label="Also hand the coders’ videos to the crowd",
        help_text="Otherwise a video is finished when its coders have submitted it.",
    )
