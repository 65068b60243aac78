"""A scheme from another tool: a BORIS project's ethogram, or an ELAN template's tiers."""

from engine.formats.boris import project
from engine.formats.elan import template
from engine.formats.input_file import InputFile
from engine.formats.registry import errors_named
from engine.scheme import LabelSpec


def read_scheme(source: InputFile) -> list[LabelSpec] | None:
    """None for a file of neither tool. Keys, colours and texts are as the file has them."""
    with errors_named(source):
        labels = project.read_scheme(source)
        return template.read_scheme(source) if labels is None else labels
