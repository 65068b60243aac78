"""The real web server in this process, and real browsers."""

import os
import threading

import pytest
from playwright.sync_api import sync_playwright

from annotator.server.serve import listen, local_url, web_server
from tests.support.services import CHROMIUM_NAMES

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
TABLET = PHONE | {"viewport": {"width": 820, "height": 1100}}

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="session")
def server_url():
    listener, server = listen("127.0.0.1", 0), web_server()
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    yield local_url(listener)
    server.should_exit = True
    thread.join()


@pytest.fixture
def live(transactional_db, server_url):
    """The address of the server, on the test's database. It has no worker: call `run_jobs`."""
    return server_url


@pytest.fixture(scope="session")
def playwright():
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"  # Playwright keeps an event loop in this thread
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def chromium(playwright, program):
    """The headless shell is the same engine without its windows, and takes half the CPU."""
    path = program(*CHROMIUM_NAMES)
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def firefox(playwright, program):
    """The system's own, driven by WebDriver BiDi. It needs libavcodec to play H.264."""
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program("firefox-esr", "firefox"))


@pytest.fixture
def browser(playwright, request):
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile, signed in if given a client. Script errors fail the test."""
    contexts, errors = [], []

    def note_policy_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(client=None, **options):
        context = browser.new_context(**{"viewport": LAPTOP} | options)
        contexts.append(context)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", note_policy_violation)
        if client:
            session = client.cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": "http://127.0.0.1"}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
