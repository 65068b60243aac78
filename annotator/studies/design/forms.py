from decimal import Decimal
from math import ceil
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from annotator.studies.models import Study, Video
from annotator.studies.models.study import Example
from engine.marks import MAX_CHOICES
from engine.scheme import Question

MAX_QUESTIONS = 10
MAX_CHOICE_CHARACTERS = 60
MAX_TEXT_CHARACTERS = 20_000
MAX_EXAMPLES = 12
MAX_EXAMPLE_S = 60
# A question's key is a column in tables of marks, beside these.
COLUMNS = {"video", "annotator", "start", "end", "label", "score", "seen_start", "seen_end", "role"}


def _whole(label: str, low: int, high: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=low, max_value=high, help_text=help_text)


def _markdown(label: str, rows: int, help_text: str, required: bool) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": rows})
    return forms.CharField(
        label=label, widget=widget, max_length=MAX_TEXT_CHARACTERS, help_text=help_text, required=required
    )


class StudyForm(forms.ModelForm):
    label = forms.CharField(label="Name of the label", max_length=60)
    instructions = _markdown("Instructions", 12, "Markdown. Linger adds how to use the editor.", True)
    consent = _markdown("Consent", 3, "If you write any, people must agree to it before they begin.", False)
    min_interval_s = forms.DecimalField(
        label="Shortest interval, in seconds", min_value=0, max_value=60, decimal_places=3
    )
    chunk_s = _whole("Chunk length, in seconds", 5, 3600, "The most that one person gets at a time.")
    overlap_s = _whole("Overlap, in seconds", 0, 1800, "How much neighbouring chunks share.")
    annotators_per_chunk = _whole("People for each chunk", 1, 100)
    pass_score = forms.FloatField(
        label="Pass mark of the entry test",
        min_value=0,
        max_value=1,
        help_text="Frame F1 against your reference, from 0 to 1. Used only if you set an entry test.",
    )
    proxy_fps = _whole("Frames a second", 1, 60)
    proxy_longest_side = _whole("Longest side, in pixels", 160, 1920)

    class Meta:
        model = Study
        fields = [
            *("name", "instructions", "consent", "must_watch", "pass_score", "chunk_s", "overlap_s"),
            *("annotators_per_chunk", "stop_early", "consensus_rule", "proxy_fps", "proxy_longest_side"),
        ]
        labels = {
            "name": "Name of the study",
            "must_watch": "People must watch the whole chunk before they submit",
            "stop_early": "Stop early: ask three people, and more only while the result is uncertain",
        }
        help_texts = {
            "name": "Annotators do not see it.",
            "consensus_rule": "Weighted trusts reliable people more. Majority counts everyone alike.",
        }

    def clean_instructions(self) -> str:
        return self.cleaned_data["instructions"].replace("\r\n", "\n")

    def clean_consent(self) -> str:
        return self.cleaned_data["consent"].replace("\r\n", "\n")

    def clean(self) -> None:
        super().clean()
        chunk_s = self.cleaned_data.get("chunk_s")
        for name, what in [("overlap_s", "The overlap"), ("min_interval_s", "The shortest interval")]:
            if chunk_s and 2 * self.cleaned_data.get(name, 0) > chunk_s:
                self.add_error(name, f"{what} can be at most half a chunk.")


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=200, required=False)
    choices = forms.CharField(
        label="Choices, one on each line", required=False, widget=forms.Textarea(attrs={"rows": 3})
    )
    key = forms.CharField(label="Column in exports", max_length=40, required=False)
    optional = forms.BooleanField(label="May be left blank", required=False)

    def clean_choices(self) -> list[str]:
        choices = list(dict.fromkeys(filter(None, map(str.strip, self.cleaned_data["choices"].splitlines()))))
        if len(choices) == 1:
            raise forms.ValidationError(
                "Give two or more, each on a line of its own; or none, for free text."
            )
        if len(choices) > MAX_CHOICES or any(len(choice) > MAX_CHOICE_CHARACTERS for choice in choices):
            raise forms.ValidationError(
                f"Give up to {MAX_CHOICES}, of up to {MAX_CHOICE_CHARACTERS} characters."
            )
        return choices

    def clean_key(self) -> str:
        words = self.cleaned_data["key"] or self.cleaned_data.get("text", "")[:40]
        key = slugify(words, allow_unicode=True).replace("-", "_")
        if self.cleaned_data.get("text") and (not key or key in COLUMNS):
            raise forms.ValidationError("Choose another name for this question's column.")
        return key


Questions = forms.formset_factory(QuestionForm, extra=2, max_num=MAX_QUESTIONS, validate_max=True)


class Design:
    """The settings page's form: the study's own fields, and its questions."""

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        self.study = study
        seconds = Decimal(study.min_interval_ms) / 1000
        self.form = StudyForm(data, instance=study, initial={"min_interval_s": seconds, "label": study.label})
        initial = [question | {"choices": "\n".join(question["choices"])} for question in study.questions]
        self.questions = Questions(data, initial=initial, prefix="question")

    def apply(self) -> bool:
        """If all is valid, puts it on the study without saving."""
        if not all([self.form.is_valid(), self.questions.is_valid()]):
            return False
        asked: dict[str, Question] = {}
        for form in self.questions:
            values = form.cleaned_data
            if not values.get("text"):
                continue
            if values["key"] in asked:
                form.add_error("key", "Another question has this column.")
                return False
            asked[values["key"]] = Question(
                key=values["key"], text=values["text"], choices=values["choices"], optional=values["optional"]
            )
        label = next(iter(self.study.scheme))
        label.name, label.questions = self.form.cleaned_data["label"], list(asked.values())
        label.shortest_ms = int(1000 * self.form.cleaned_data["min_interval_s"])
        return True

    @property
    def errors(self) -> list[str]:
        fields = (field for form in (self.form, *self.questions) for field in form)
        of_fields = [f"{field.label}: {error}" for field in fields for error in field.errors]
        return [*map(str, self.questions.non_form_errors()), *of_fields]


class ExampleForm(forms.Form):
    start_ms = forms.IntegerField(
        min_value=0, max_value=2**31, error_messages={"required": "Mark the example first."}
    )
    end_ms = forms.IntegerField(min_value=0, max_value=2**31, required=False)
    caption = forms.CharField(max_length=300, error_messages={"required": "Say what the example shows."})

    def __init__(self, data: QueryDict | None, video: Video) -> None:
        super().__init__(data)
        self.example = Example(study_id=video.study_id, video=video)

    def clean(self) -> dict[str, Any]:
        values, example = self.cleaned_data, self.example
        if self.errors:
            return values
        example.caption = values["caption"]
        example.start_ms = values["start_ms"] // 1000 * 1000
        example.end_ms = min(example.video.duration_ms, ceil((values["end_ms"] or 0) / 1000) * 1000)
        if not 0 < example.interval.length_ms <= 1000 * MAX_EXAMPLE_S:
            raise forms.ValidationError(f"An example lasts from 1 to {MAX_EXAMPLE_S} seconds of the video.")
        if example.is_private:
            raise forms.ValidationError("This stretch is partly private. Choose another.")
        if example.study.examples.count() >= MAX_EXAMPLES:
            raise forms.ValidationError(f"A study can have {MAX_EXAMPLES} examples. Remove one first.")
        return values
