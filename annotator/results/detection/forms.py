from typing import Any

from django import forms
from django.db.models import QuerySet

from annotator.studies.models import Study
from engine.detection import registry
from engine.detection.figures import split_title


def _described(names: list[str]) -> list[tuple[str, str]]:
    return [(name, f"{name}: {registry.METHODS[name].summary}") for name in names]


class MethodOptionsForm(forms.Form):
    motion_alone = forms.BooleanField(
        required=False, label="Learn from motion alone", help_text="This is quicker, and downloads nothing."
    )
    trees = forms.IntegerField(
        min_value=1,
        max_value=registry.MAX_TREES,
        initial=registry.DEFAULT_TREES,
        required=False,
        help_text="For the paper's methods and appearance. The paper has 2,400, which can take hours.",
    )

    @property
    def options(self) -> dict[str, Any]:
        """What was filled in. The rest keeps its default."""
        filled = {name: value for name, value in self.cleaned_data.items() if value}
        return {"pictures": not filled.pop("motion_alone", False), **filled}


class TrainingForm(MethodOptionsForm):
    method = forms.ChoiceField(choices=_described(registry.TRAINABLE), required=False)
    field_order = ["method"]


class UploadForm(forms.Form):
    file = forms.FileField(label="Model file", max_length=255)
    label = forms.CharField(required=False)


class EvaluationForm(MethodOptionsForm):
    split = forms.ChoiceField(
        label="Test",
        error_messages={"invalid_choice": "Too few different videos are marked for that test. Pick another."},
    )
    methods = forms.MultipleChoiceField(
        choices=_described(list(registry.METHODS)),
        initial=registry.DEFAULT_COMPARISON,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one method."},
    )

    def __init__(self, data: Any, splits: list[str], others: QuerySet[Study]) -> None:
        super().__init__(data)
        self.others = {str(study.pk): study for study in others}
        self.fields["split"].choices = [  # type: ignore[attr-defined]
            *((split, split_title(split)) for split in splits),
            *((key, f"On the study “{study.name}”") for key, study in self.others.items()),
        ]

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"test_study": self.others.get(self.cleaned_data["split"])}
