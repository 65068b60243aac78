"""Building HTML with all text escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TypeAlias

from engine.agreement.tables import TextTable


class Html(str):
    """Text that is markup already. Django's templates know it by `__html__`, and leave it alone."""

    def __html__(self) -> str:
        return self


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """`name` may end in classes, as in `td.number`. An attribute of None is left out."""
    name, *classes = name.split(".")
    pairs = {"class": " ".join(classes) or None, **attributes}.items()
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in pairs if value is not None
    )
    return Html(f"<{name}{written}>{joined(content)}</{name}>")


def joined(content: Content) -> Html:
    if isinstance(content, str):
        return content if isinstance(content, Html) else Html(escape(content))
    return Html("".join(map(joined, content or ())))


def table_of(table: TextTable) -> Html:
    def row(cell: str, texts: list[str]) -> Html:
        return tag("tr", (tag(cell + ".number" * (n >= table.labels), text) for n, text in enumerate(texts)))

    body = tag("tbody", (row("td", texts) for texts in table.rows))
    return scrolling(tag("table", tag("thead", row("th", table.header)), body))


def scrolling(table: Html) -> Html:
    """Wrap wide content in a region that scrolls on narrow screens, and that the keyboard can reach."""
    return tag("div.scrolling", table, tabindex=0)


def picture(element: str, description: str, *content: Content) -> Html:
    return tag(element, content, role="img", aria_label=description)


def legend(keys: Mapping[str, str]) -> Html:
    """A legend. Each text is keyed by the CSS classes of its swatch."""
    return tag("figcaption.legend", (tag("span", tag(f"i.{kind}"), text) for kind, text in keys.items()))


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"
