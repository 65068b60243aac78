"""XML as indented lines. ElementTree writes the same, but takes seconds for a study's million elements."""

from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

INDENT = "  "
_IN_ATTRIBUTES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#09;"}


def leaf(tag: str, text: str | None, attributes: str = "") -> str:
    """An element without children. `attributes` is already escaped, and starts with a space."""
    return f"<{tag}{attributes}>{escape(text)}</{tag}>" if text else f"<{tag}{attributes} />"


def lines_of(element: Element, written: Mapping[Element, Sequence[str]], indent: str = "") -> Iterator[str]:
    """`written` holds, for some elements, children that are lines of XML already."""
    attributes = "".join(f' {name}="{escape(text, _IN_ATTRIBUTES)}"' for name, text in element.items())
    if not (len(element) or written.get(element)):
        yield indent + leaf(element.tag, element.text, attributes)
        return
    inner = indent + INDENT
    yield f"{indent}<{element.tag}{attributes}>"
    if lines := written.get(element):
        yield inner + f"\n{inner}".join(lines)
    for child in element:
        yield from lines_of(child, written, inner)
    yield f"{indent}</{element.tag}>"
