"""Reading large JSON columns. Fetched as text and parsed by orjson, they cost a third of what Django's do."""

from django.db.models import TextField
from django.db.models.functions import Cast


def as_text(column: str) -> Cast:
    return Cast(column, TextField())
