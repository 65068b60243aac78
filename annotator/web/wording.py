"""Our words for what is wrong with a field's value, in place of Django's and DRF's.

Each field class keeps a table of messages by error code. `reword_fields` replaces those tables at startup.
"""

from typing import Any

from django import forms
from rest_framework import fields, serializers

NUL = "This holds a character that cannot be stored. Type it again."
WHOLE, NUMBER = "Give a whole number.", "Give a number, such as 2 or 0.5."
EMPTY_FILE, NO_FILE = "This file is empty. Choose another.", "Choose a file."
NOT_OFFERED = "This is not, or is no longer, one of the choices. Choose again."
OUT_OF_DATE = "This page is out of date. Reload it, and try again."

FOR_PAGES: dict[Any, dict[str, str]] = {
    forms.Field: {
        "required": "Fill this in.",
        "invalid": "This is not in the form that is asked for.",
        "min_value": "Give %(limit_value)s or more.",
        "max_value": "Give %(limit_value)s or less.",
        "step_size": "Give a multiple of %(limit_value)s.",
        "min_length": "Use at least %(limit_value)d characters. This has %(show_value)d.",
        "max_length": "Use at most %(limit_value)d characters. This has %(show_value)d.",
        "null_characters_not_allowed": NUL,
    },
    forms.BooleanField: {"required": "Tick this box to go on."},
    forms.IntegerField: {"invalid": WHOLE},
    forms.FloatField: {"invalid": NUMBER},
    forms.DecimalField: {
        "invalid": NUMBER,
        "max_digits": "This number is too long.",
        "max_whole_digits": "This number is too large.",
        "max_decimal_places": "Give at most %(max)s digits after the point.",
    },
    forms.EmailField: {"invalid": "Give an email address, such as ann@example.org."},
    forms.URLField: {"invalid": "Give a web address, such as https://example.org."},
    forms.ChoiceField: {"required": "Choose one.", "invalid_choice": NOT_OFFERED},
    forms.MultipleChoiceField: {
        "required": "Choose at least one.",
        "invalid_choice": NOT_OFFERED,
        "invalid_list": OUT_OF_DATE,
    },
    forms.ModelChoiceField: {"invalid_choice": NOT_OFFERED},
    forms.FileField: {
        "required": NO_FILE,
        "invalid": NO_FILE,
        "missing": NO_FILE,
        "contradiction": NO_FILE,
        "empty": EMPTY_FILE,
        "max_length": "This file's name is too long. Give it one of up to %(max)d characters.",
    },
    forms.BaseFormSet: {
        "missing_management_form": OUT_OF_DATE,
        "too_many_forms": "There can be at most %(num)d of these.",
        "too_few_forms": "There must be at least %(num)d of these.",
    },
}

_RANGE = {
    "min_value": "Give {min_value} or more.",
    "max_value": "Give {max_value} or less.",
    "max_string_length": "This number is too long.",
}
_LIST = {
    "not_a_list": "Give a list.",
    "empty": "Give at least one.",
    "min_length": "Give at least {min_length}.",
    "max_length": "Give at most {max_length}.",
}
_OBJECT = "Give an object, with keys and values."
FOR_THE_API: dict[Any, dict[str, str]] = {
    fields.Field: {"required": "This must be given.", "null": "This needs a value."},
    fields.BooleanField: {"invalid": "Give true or false."},
    fields.CharField: {
        "invalid": "Give text.",
        "blank": "Fill this in.",
        "min_length": "Use at least {min_length} characters.",
        "max_length": "Use at most {max_length} characters.",
    },
    fields.IntegerField: {"invalid": WHOLE, **_RANGE},
    fields.FloatField: {"invalid": NUMBER, "overflow": "This number is too large.", **_RANGE},
    fields.ChoiceField: {"invalid_choice": "“{input}” is not one of the choices, which /api/docs/ lists."},
    fields.FileField: {
        "required": NO_FILE,
        "invalid": "Send a file, as multipart/form-data.",
        "no_name": "Give the file a name.",
        "empty": EMPTY_FILE,
        "max_length": "This file's name is too long. Give it one of up to {max_length} characters.",
    },
    fields.ListField: _LIST,
    fields.DictField: {"not_a_dict": _OBJECT, "empty": "Give at least one key."},
    fields.JSONField: {"invalid": "Give JSON."},
    serializers.Serializer: {"invalid": _OBJECT},
    serializers.ListSerializer: _LIST,
}


def reword_fields() -> None:
    for kind, messages in (FOR_PAGES | FOR_THE_API).items():
        kind.default_error_messages = messages
    fields.ProhibitNullCharactersValidator.message = NUL  # type: ignore[attr-defined]
