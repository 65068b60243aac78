"""The manual as the app serves it: each page of the app leads into it, and none of its links is broken."""

import re
from html import unescape
from urllib.parse import urldefrag, urljoin

import pytest
from django.urls import get_resolver, resolve

from annotator.web.help import ROUTES_BY_SECTION, SECTION_BY_ROUTE
from annotator.web.manual import manual_url
from tests.support import furnished
from tests.support.installation import ROOT
from tests.support.manual import DOCS
from tests.support.routes import all_routes, ids_of, rolled_back, tokens_of

NEED_NO_HELP = {"work/message.html", "crowd/notice.html", "crowd/finish.html"}  # a line for an annotator


def links_into_manual(html, page_url):
    links = (urljoin(page_url, unescape(link)) for link in re.findall(r'(?:href|src)="([^"]+)"', html))
    return {link for link in links if not link.startswith(("/static/", "https://")) and link != "/"}


def found_in(files, pattern):
    return [match for file in files for match in re.findall(pattern, file.read_text(encoding="utf-8"))]


def test_every_link_and_picture_resolves_and_the_contents_reach_every_file(client):
    answers, links, waiting = {}, set(), ["/manual/"]
    while waiting:
        url = waiting.pop()
        answers[url] = answer = client.get(url)
        assert answer.status_code == 200, url
        if answer["Content-Type"] != "image/png":
            assert " style=" not in answer.text
            links |= links_into_manual(answer.text, url)
            waiting = sorted({urldefrag(link).url for link in links} - set(answers))
    files = [path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.*")]
    assert set(answers) == set(map(manual_url, files))

    from_outside = [
        *ROUTES_BY_SECTION,
        *found_in(ROOT.glob("*.md"), r"\]\(docs/([^)]+)\)"),
        *found_in((ROOT / "frontend").rglob("*.html"), r"manual_url '([^']+)'"),
    ]
    broken = [
        f"{url}#{anchor}"
        for url, anchor in map(urldefrag, links | set(map(manual_url, from_outside)))
        if url not in answers or (anchor and f' id="{anchor}"' not in answers[url].text)
    ]
    assert broken == []


@pytest.mark.parametrize("path", ["nothing", "methods", "../README", "..%2FCHANGELOG", "methods/../study"])
def test_only_the_manuals_own_files_are_served(client, path):
    assert client.get(f"/manual/{path}").status_code == 404


def test_the_table_names_only_routes_that_exist():
    urls = get_resolver()
    crowd = {f"crowd:{name}" for name in urls.namespace_dict["crowd"][1].reverse_dict}
    assert set(SECTION_BY_ROUTE) - set(urls.reverse_dict) - crowd == set()


@pytest.mark.usefixtures("owner")  # this fixture deletes the stored files afterwards
@pytest.mark.sqlite_only
def test_every_page_links_to_its_section():
    made = furnished.furnish()
    ids, tokens = ids_of(made), tokens_of(made)
    annotators = [made.annotator.token, made.recorder.token, made.coder.token]
    helped, unhelped = set(), set()
    for route in all_routes():
        if not route.in_django or route.section in ("api", "manual"):
            continue
        for token in annotators if route.section == "a" else [tokens.get(route.section)]:
            path = route.path(ids | {"token": token})
            with rolled_back():
                answer = made.owner.get(path)
            is_page = answer.status_code == 200 and answer.templates and "Content-Disposition" not in answer
            if is_page and answer.templates[0].name not in NEED_NO_HELP:
                name = resolve(path).view_name
                section = SECTION_BY_ROUTE.get(name)
                (helped if section and f'href="{manual_url(section)}"' in answer.text else unhelped).add(name)
    assert unhelped == set(), "Give each of these routes a section in annotator/web/help.py."
    assert helped >= {"overview", "annotate", "recorder_private", "crowd:judge", "check"}
