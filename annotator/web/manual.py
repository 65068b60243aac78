"""Serves the manual: the Markdown files and pictures of docs/, with the links between them kept working."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

CONTENTS = "README"  # under this name, GitHub also shows it first


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class ManualPage:
    html: SafeString
    headings: list[Heading]


def manual_url(target: str) -> str:
    """The address of a file in docs/: "crowd.md#reviewing" -> "/manual/crowd#reviewing"."""
    file, separator, anchor = target.partition("#")
    name = file.removesuffix(".md")
    url = reverse("manual") if name == CONTENTS else reverse("manual", args=[name])
    return url + separator + anchor


def show_manual(request: HttpRequest, manual_path: str = CONTENTS) -> HttpResponse:
    # The path is only ever looked up among the manual's own files, so it cannot lead outside them.
    if picture := _files("*.png").get(manual_path):
        return HttpResponse(picture.read_bytes(), content_type="image/png")
    file = _files("*.md").get(f"{manual_path}.md")
    if not file:
        raise Http404
    page = _render_page(file.read_text(encoding="utf-8"), posixpath.dirname(manual_path))
    return render(request, "manual.html", {"page": page, "is_contents": manual_path == CONTENTS})


def _files(pattern: str) -> dict[str, Path]:
    folder = settings.MANUAL_DIR
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob(pattern)}


def _render_page(markdown: str, folder: str) -> ManualPage:
    from markdown_it import MarkdownIt  # slow to import, and most requests never need it

    parser = MarkdownIt("js-default")
    blocks = parser.parse(markdown)
    headings: list[Heading] = []
    for index, block in enumerate(blocks):
        block.attrs.pop("style", None)  # a table's alignment, which the content security policy forbids
        if block.type == "heading_open":
            text = "".join(part.content for part in blocks[index + 1].children or [])
            headings.append(Heading(int(block.tag[1]), text, _anchor(text, headings)))
            block.attrs["id"] = headings[-1].anchor
        for part in block.children or []:
            for attribute in part.attrs.keys() & {"href", "src"}:
                part.attrs[attribute] = _resolve(str(part.attrs[attribute]), folder)
    html = parser.renderer.render(blocks, parser.options, {})
    # On a phone, wide tables and code scroll sideways. With a tabindex, the keyboard can scroll them too.
    html = html.replace("<table>", '<table tabindex="0">').replace("<pre>", '<pre tabindex="0">')
    return ManualPage(mark_safe(html), headings)


def _anchor(text: str, earlier: list[Heading]) -> str:
    """Follows GitHub's rule, so that a link to a section works both there and in the app."""
    anchor = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
    repeats = sum(heading.text == text for heading in earlier)
    return f"{anchor}-{repeats}" if repeats else anchor


def _resolve(link: str, folder: str) -> str:
    if urlsplit(link).scheme or link.startswith("#"):
        return link
    return manual_url(posixpath.normpath(posixpath.join(folder, link)))
