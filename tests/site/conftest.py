import os
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from tests.paths import SITE
from tools.chromium import find_chromium


@pytest.fixture(scope="session")
def browser():
    try:
        path = find_chromium()
    except FileNotFoundError as error:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(str(error))
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline])


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()


@pytest.fixture(scope="session")
def site():
    """The address of the built site, served under a sub-path."""
    assert (SITE / "index.html").exists(), "build the site first, with `make book`"
    handler = partial(QuietHandler, directory=SITE.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def outside():
    """The requests to other hosts since the last test."""
    return []


@pytest.fixture(autouse=True)
def nothing_is_asked_of_another_host(outside):
    yield
    asked, outside[:] = list(outside), []
    assert asked == []


@pytest.fixture(scope="session")
def new_tab(browser, outside):
    def note(request):
        if not re.match(r"http://127\.0\.0\.1:|file:|blob:|data:", request.url):
            outside.append(request.url)

    def open_tab():
        tab = browser.new_page(has_touch=True)
        tab.context.on("request", note)
        return tab

    return open_tab


@pytest.fixture(scope="session")
def tab(new_tab):
    """One tab for many tests: it keeps the fonts and scripts that pages share."""
    return new_tab()


@pytest.fixture
def page(new_tab):
    with new_tab() as tab:
        yield tab
