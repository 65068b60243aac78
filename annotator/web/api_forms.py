"""A page's form as a route's body, so that its fields and rules are written once."""

from typing import Any

from django import forms
from rest_framework import serializers


class FormSerializer(serializers.Serializer[Any]):
    """A serializer with the fields of `form_class`.

    It checks only their types; `cleaned` applies the form's rules.
    """

    form_class: type[forms.BaseForm]

    def get_fields(self) -> dict[str, Any]:
        return {
            name: _json_field(field) for name, field in self.form_class().fields.items()
        } | super().get_fields()


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    if form.is_valid():
        return form.cleaned_data
    errors = {name: list(map(str, messages)) for name, messages in form.errors.items()}
    general = errors.pop("__all__", [])
    raise serializers.ValidationError(errors | ({"non_field_errors": general} if general else {}))


def _json_field(field: forms.Field) -> serializers.Field[Any, Any, Any, Any]:
    text = " ".join(filter(None, [f"{field.label}." if field.label else "", str(field.help_text)]))
    options: dict[str, Any] = {"required": False, "help_text": text}
    if isinstance(field, forms.BooleanField):
        return serializers.BooleanField(allow_null=isinstance(field, forms.NullBooleanField), **options)
    if isinstance(field, forms.ChoiceField):
        choices = [value for value, _ in field.choices if value != "" or not field.required]  # type: ignore[union-attr, misc]
        kind = serializers.MultipleChoiceField if isinstance(field, forms.MultipleChoiceField) else None
        return (kind or serializers.ChoiceField)(choices=choices, allow_null=not field.required, **options)
    if isinstance(field, forms.IntegerField):  # Django's fields for decimals are of this class too
        number = serializers.IntegerField if type(field) is forms.IntegerField else serializers.FloatField
        limits: dict[str, Any] = {"min_value": field.min_value, "max_value": field.max_value}
        return number(allow_null=not field.required, **limits, **options)
    return serializers.CharField(allow_blank=True, trim_whitespace=False, **options)
