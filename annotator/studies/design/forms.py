from math import ceil
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.studies.models import Study, Video
from annotator.studies.models.study import Example

MAX_TEXT_CHARACTERS = 20_000
MAX_EXAMPLES = 12  # for each label, and as many for the whole scheme
MAX_EXAMPLE_S = 60


def _whole(label: str, low: int, high: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=low, max_value=high, help_text=help_text)


def _markdown(label: str, rows: int, help_text: str) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": rows})
    return forms.CharField(
        label=label, widget=widget, max_length=MAX_TEXT_CHARACTERS, help_text=help_text, required=False
    )


class StudyForm(forms.ModelForm):
    instructions = _markdown(
        "Instructions", 10, "You can use Markdown. Linger adds a list of the labels, and explains the editor."
    )
    consent = _markdown("Consent", 3, "If you write any, people must agree to it before they begin.")
    chunk_s = _whole("Chunk length, in seconds", 5, 3600, "The most that one person gets at a time.")
    overlap_s = _whole("Overlap, in seconds", 0, 1800, "How much neighbouring chunks share.")
    annotators_per_chunk = _whole("People for each chunk", 1, 100)
    pass_score = forms.FloatField(
        label="Pass mark of the entry test",
        min_value=0,
        max_value=1,
        help_text="How well marks must match your reference, from 0 to 1. Hidden checks use it too.",
    )
    proxy_fps = _whole("Frames a second", 1, 60)
    proxy_longest_side = _whole("Longest side, in pixels", 160, 1920)
    blur_faces = forms.NullBooleanField(
        label="Faces",
        required=False,
        widget=forms.Select,
        help_text="You must choose before strangers can take part. No detector finds every face, so check "
        "each video before you release it. A change also applies to the videos that you have.",
    )

    class Meta:
        model = Study
        fields = [
            *("name", "instructions", "consent", "must_watch", "pass_score", "chunk_s", "overlap_s"),
            *("annotators_per_chunk", "stop_early", "consensus_rule", "proxy_fps", "proxy_longest_side"),
            *("sound", "blur_faces"),
        ]
        labels = {
            "name": "Name of the study",
            "sound": "Who hears the sound",
            "must_watch": "People must watch the whole chunk before they submit",
            "stop_early": "Stop early: ask three people, and more only while the result is uncertain",
        }
        help_texts = {
            "name": "Annotators do not see it.",
            "sound": "Voices can tell who people are. Anyone else gets files with no sound in them. "
            "A change also applies to the videos that you have.",
            "consensus_rule": "This is how people’s marks are merged. Weighted trusts reliable people more, "
            "and majority counts everyone alike.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        unchosen = [("", "Not chosen yet, so they are shown")] if self.instance.blur_faces is None else []
        self.fields["blur_faces"].widget.choices = [*unchosen, (True, "Blur them"), (False, "Show them")]

    def clean_blur_faces(self) -> bool | None:
        """Once an owner has chosen, the choice can be changed but not cleared."""
        chosen = self.cleaned_data["blur_faces"]
        return self.instance.blur_faces if chosen is None else chosen

    def clean_instructions(self) -> str:
        return self.cleaned_data["instructions"].replace("\r\n", "\n")

    def clean_consent(self) -> str:
        return self.cleaned_data["consent"].replace("\r\n", "\n")


class ExampleForm(forms.Form):
    start_ms = forms.IntegerField(
        min_value=0, max_value=2**31, error_messages={"required": "Mark the example first."}
    )
    end_ms = forms.IntegerField(min_value=0, max_value=2**31, required=False)
    caption = forms.CharField(max_length=300, error_messages={"required": "Say what the example shows."})

    def __init__(self, data: QueryDict | None, video: Video) -> None:
        super().__init__(data)
        self.example = Example(study=video.study, video=video)
        self.labels = video.study.scheme.active
        choices = [("", "All labels"), *((label.key, label.name) for label in self.labels)]
        self.fields["label"] = forms.ChoiceField(choices=choices, required=False)
        self.fields["label"].widget.attrs["form"] = "example"

    def clean(self) -> dict[str, Any]:
        values, example = self.cleaned_data, self.example
        if self.errors:
            return values
        example.caption, example.label = values["caption"], example.study.scheme.get(values["label"])
        example.start_ms = values["start_ms"] // 1000 * 1000
        example.end_ms = min(example.video.duration_ms, ceil((values["end_ms"] or 0) / 1000) * 1000)
        if not 0 < example.interval.length_ms <= 1000 * MAX_EXAMPLE_S:
            raise forms.ValidationError(f"An example lasts from 1 to {MAX_EXAMPLE_S} seconds of the video.")
        if example.is_private:
            raise forms.ValidationError("This stretch is partly private. Choose another.")
        if example.study.examples.filter(label=example.label).count() >= MAX_EXAMPLES:
            raise forms.ValidationError(f"There can be {MAX_EXAMPLES} examples of a label. Remove one first.")
        return values
