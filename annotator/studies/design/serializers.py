"""A scheme as JSON: the same in Settings, in the API and in a scheme's file."""

from typing import Any

from rest_framework import serializers

from annotator.studies.design import rules
from annotator.studies.design.revising import Wish
from annotator.studies.models import Label, Scheme
from annotator.web.api import refuse_unknown_fields
from annotator.web.errors import field_errors
from annotator.web.shown import fingerprint
from engine.errors import InputError
from engine.scheme import Kind, LabelSpec, Question

FILE_FORMAT = "linger-scheme-1"
MAX_ENTRIES = 5 * rules.MAX_LABELS  # with the retired ones


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, default="", help_text=help_text)


class StrictSerializer(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        refuse_unknown_fields(self, data)
        return super().to_internal_value(data)


class QuestionSerializer(StrictSerializer):
    key = _text("Its column in exports. Leave it out to have one made from the text.")
    text = _text()
    choices = serializers.ListField(
        child=serializers.CharField(allow_blank=True), default=list, help_text="None, for free text."
    )
    optional = serializers.BooleanField(default=False)
    reworded = serializers.BooleanField(
        default=False, write_only=True, help_text="Keep its column although its text has changed."
    )


class LabelSerializer(StrictSerializer):
    key = _text("What marks call it. Leave it out for a new label.")
    name = serializers.CharField(allow_blank=True)
    kind = serializers.ChoiceField([kind.value for kind in Kind], default=Kind.STATE.value)
    group = _text("States with the same group never overlap.")
    colour = _text("As in #0072b2.")
    hotkey = _text("One letter or digit.")
    description = _text()
    shortest_ms = serializers.IntegerField(default=0)
    questions = serializers.ListField(child=QuestionSerializer(), default=list)
    retired = serializers.BooleanField(default=False, help_text="It is not handed out, and its marks stay.")
    used = serializers.BooleanField(read_only=True, help_text="It may have marks, so it cannot be deleted.")
    merge_into = serializers.CharField(
        allow_blank=True, default="", write_only=True, help_text="The key of the label that takes its marks."
    )

    def validate(self, sent: dict[str, Any]) -> Wish:
        asked = [each for each in sent["questions"] if each["text"] or any(each["choices"])]
        spec = LabelSpec(
            name=" ".join(sent["name"].split()),
            kind=Kind(sent["kind"]),
            group=" ".join(sent["group"].split()),
            colour=sent["colour"].lower(),
            hotkey=sent["hotkey"].lower(),
            description=sent["description"],
            shortest_ms=sent["shortest_ms"],
            questions=list(map(_question, asked)),
            key=sent["key"],
        )
        return Wish(spec, sent["retired"], sent["merge_into"], [q["key"] for q in asked if q["reworded"]])


def labels_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=LabelSerializer(), max_length=MAX_ENTRIES, **options)


class SchemeSerializer(StrictSerializer):
    format = serializers.ChoiceField([FILE_FORMAT], required=False, write_only=True)
    version = serializers.CharField(
        required=False, help_text="Send back the one you read, to be safe from overwriting."
    )
    labels = labels_field()


class SourceSerializer(StrictSerializer):
    file = serializers.FileField(
        required=False, max_length=255, help_text="A Linger scheme, a BORIS project, or an ELAN template."
    )
    start = serializers.CharField(default="", help_text="Or “engagement”, “empty” or another study's id.")


class StartSerializer(serializers.Serializer[Any]):
    labels = labels_field()
    instructions = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField(), help_text="What had to be changed.")


def read_wishes(data: object) -> list[Wish]:
    """Validate a scheme whose JSON came in a form or a file."""
    serializer = SchemeSerializer(data=data)
    if not serializer.is_valid():
        raise InputError(" ".join(list(field_errors(serializer.errors))[:3]))
    return serializer.validated_data["labels"]


def describe_label(label: Label) -> dict[str, Any]:
    return label.spec.as_json() | {"retired": label.retired, "used": label.used}


def describe_scheme(scheme: Scheme) -> dict[str, Any]:
    return {"version": fingerprint(list(map(Wish.of, scheme))), "labels": list(map(describe_label, scheme))}


def _question(sent: dict[str, Any]) -> Question:
    return Question(
        key=rules.slug(sent["key"], rules.MAX_COLUMN_CHARACTERS),
        text=sent["text"],
        choices=list(dict.fromkeys(filter(None, sent["choices"]))),
        optional=sent["optional"],
    )
