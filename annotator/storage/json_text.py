"""Large JSON columns, passed as text so that orjson can do the work in a fraction of the time."""

import orjson
from django.db.models import JSONField, TextField, Value
from django.db.models.functions import Cast


def as_text(column: str) -> Cast:
    """For reading a column with `orjson.loads`."""
    return Cast(column, TextField())


def as_json(value: object) -> Cast:
    """For writing a column with `update`. Named tuples become lists, as they do in Django."""
    return Cast(Value(orjson.dumps(value, list, orjson.OPT_NON_STR_KEYS).decode()), JSONField())
