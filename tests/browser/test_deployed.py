"""Real processes and a real browser, with Linger behind an HTTPS proxy or its media in a bucket."""

import re
import secrets
from io import BytesIO
from xml.etree import ElementTree

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.editor import EditorPage
from tests.support.installation import EMAIL, PASSWORD, Installation
from tests.support.services import S3, HttpsProxy, free_port, wait_for
from tests.support.videos import BITS, write_video

SLOWLY = {"timeout": 120_000}


@pytest.fixture
def proxied(tmp_path, program):
    port = free_port()
    with Installation(tmp_path, LINGER_PUBLIC_URL=f"https://{HttpsProxy.HOST}:{port}") as installation:
        proxy = HttpsProxy(program("caddy"), tmp_path, port, behind=installation.url).start()
        installation.exits.callback(proxy.stop)
        proxy.wait_until_ready()
        yield installation.start()


@pytest.fixture
def bucket():
    s3 = S3().start()
    s3.wait_until_ready().create_bucket()
    yield s3
    s3.stop()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def watch_requests(page):
    """Gives two lists that fill: the addresses that the page asks for, and those that are refused."""
    asked, refused = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("response", lambda answer: answer.status >= 400 and refused.append(answer.url))
    return asked, refused


def test_a_study_is_run_from_its_first_account_on_behind_an_https_proxy(proxied, new_page, tmp_path):
    public = proxied.environment["LINGER_PUBLIC_URL"]
    page, annotator = (new_page(ignore_https_errors=True) for _ in range(2))
    asked, refused = watch_requests(page)
    welcome = page.goto(wait_for(lambda: re.search(r"first account: (\S+)", proxied.logs()))[1])
    assert welcome.headers["strict-transport-security"] == "max-age=31536000"
    page.get_by_label("Email").fill(EMAIL)
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    button(page, "Make my account").dblclick()
    page.get_by_label("Name of a new study").fill("Walks")
    button(page, "Create study").dblclick()
    page.wait_for_url(f"{public}/studies/1/")
    assert [cookie["name"] for cookie in page.context.cookies() if not cookie["secure"]] == []

    page.goto(f"{public}/studies/1/videos/")
    page.locator("[data-part=files]").set_input_files(write_video(tmp_path / "walk.mp4", 4))
    button(page, "Release").click(**SLOWLY)
    expect(page.get_by_text("Released", exact=True)).to_be_visible()
    page.goto(f"{public}/studies/1/links/")
    page.get_by_label("Names, one on each line").fill("Ann")
    button(page, "Make links").click()
    link = page.get_by_label("Link of annotator-001").input_value()
    assert link.startswith(f"{public}/a/")

    editor = EditorPage(annotator).begin(link)
    editor.seek(40)
    assert editor.pictured == 40
    editor.mark(1, 3)
    editor.saved()

    # Signing in again outdates this page's form. Behind a proxy, it must still be recognised as ours.
    page.get_by_label("Names, one on each line").fill("Bob")
    other_tab = page.context.new_page()
    other_tab.goto(f"{public}/sign-in/")
    other_tab.get_by_label("Email").fill(EMAIL)
    other_tab.get_by_label("Password").fill(PASSWORD)
    button(other_tab, "Sign in").click()
    expect(other_tab.get_by_role("link", name="Walks")).to_have_count(1)
    button(page, "Make links").click()
    button(page, "Send it now").click()
    expect(page.get_by_role("cell", name="Bob", exact=True)).to_be_visible()

    assert [url for url in asked if not url.startswith((f"{public}/", "data:"))] == []
    assert refused == [f"{public}/studies/1/links/"]


def number_shown(page):
    """Read from the screen, as a script may not read the pixels of a video from another origin."""
    video = EditorPage(page).ready().part("video")
    picture = Image.open(BytesIO(video.screenshot())).convert("L")
    width = min(picture.width, picture.height * 4 / 3)
    lefts = ((picture.width - width) / 2 + width * (bit + 0.5) / BITS for bit in range(BITS))
    return int("".join(str(int(picture.getpixel((left, picture.height * 0.35)) > 127)) for left in lefts), 2)


def test_films_and_thumbnails_come_straight_from_a_bucket(bucket, new_page, tmp_path):
    with Installation(
        tmp_path, LINGER_SECRET_KEY=secrets.token_hex(32), **bucket.environment
    ) as installation:
        api = installation.start().sign_up()
        [link] = installation.call("open_study", [str(write_video(tmp_path / "walk.mp4", 8))], 1)
        video = "/api/studies/1/videos/1/"
        wait_for(lambda: api.get(video).json()["state"] == "ready")

        page = new_page()
        asked, refused = watch_requests(page)
        editor = EditorPage(page).begin(installation.url + link)
        editor.seek(77)
        assert number_shown(page) == 77
        editor.mark(2, 5)
        editor.submit()

        installation.sign_in(page)
        with page.expect_response(re.compile(r"\.jpg\?")) as sheet:
            page.goto(f"{installation.url}/studies/1/timelines/1/")
        assert sheet.value.ok
        editor.ready()
        with page.expect_download() as download:  # a canvas that drew the bucket's pictures cannot be read
            button(page, "Save as SVG").click()
        assert ElementTree.parse(download.value.path()).getroot().tag.endswith("svg")

        button(page, "Make the film").click()
        expect(page.locator("#highlights video")).to_have_js_property("duration", 3, **SLOWLY)
        media = [url for url in asked if re.search(r"\.(mp4|jpg)", url)]
        assert ({url.startswith(f"{bucket.url}/") for url in media}, refused) == ({True}, [])

        page.goto("about:blank")
        api.post(f"{video}private/", json={"add": [[3000, 4000]]}).raise_for_status()
        wait_for(lambda: all(httpx.get(url).is_client_error for url in media), "the old films to go")
