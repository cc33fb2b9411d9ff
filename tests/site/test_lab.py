"""The chapters in JupyterLab, with the configuration that `make lab` gives it."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from tests.paths import NOTEBOOKS, ROOT
from tests.site.reading import check_sliders, raw_markup
from tools.japanese.edition import write_pages

PATIENCE = 90_000

pytestmark = pytest.mark.xdist_group("lab")  # one server and one tab for all

OPEN = """async path => {
    [...jupyterapp.shell.widgets("main")].forEach(widget => widget.dispose());
    await jupyterapp.serviceManager.sessions.shutdownAll();
    await jupyterapp.commands.execute("docmanager:open", {path});
}"""
SHOWS_CODE_OR_OUTPUT = """cells => cells.map(cell =>
    [...cell.querySelectorAll(".cm-editor, .jp-OutputArea")].some(e => e.offsetHeight)
)"""


@pytest.fixture(scope="module")
def lab(new_tab, tmp_path_factory):
    """JupyterLab on a copy of the book, as it saves what it opens."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    for folder in ("book", "tools"):
        shutil.copytree(ROOT / folder, home / folder)
    write_pages(home / "notebooks-ja", overwrite=False)
    # Draw the whole notebook at once, and not only the cells in view.
    settings = home / "settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    trust = [sys.executable, "-m", "nbformat.sign", *home.glob("*/*.ipynb")]
    subprocess.run(trust, env=environment, check=True)
    options = "--config=tools/lab/config.json --no-browser --allow-root --ip=127.0.0.1"
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    command.append("--expose-app-in-browser")
    with subprocess.Popen(command, cwd=home, env=environment) as server:
        try:
            address = wait_for_address(server, home / "runtime")
            with new_tab() as page:
                page.goto(f"{address}lab?token={token}")
                page.wait_for_function("window.jupyterapp", timeout=PATIENCE)
                page.evaluate("async () => { await jupyterapp.restored; }")
                yield home, page
        finally:
            server.terminate()


def wait_for_address(server, runtime):
    for _ in range(600):
        assert server.poll() is None, "JupyterLab stopped"
        if any(runtime.glob("jpserver-*-open.html")):
            time.sleep(1)  # it writes that file just before it begins to listen
            return json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start")


@pytest.mark.parametrize(
    "name",
    [f"book/{path.name}" for path in NOTEBOOKS]
    + ["notebooks-ja/09-taylor-bound.ipynb", "notebooks-ja/11-newton-boosting.ipynb"],
)
def test_a_chapter_is_rendered_folded_and_saved_unchanged(lab, name):
    home, page = lab
    path = home / name
    cells = nbformat.read(path, as_version=4).cells
    prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
    page.evaluate(OPEN, name)
    rendered = page.locator(".jp-MarkdownCell .myst:has(*)")
    expect(rendered).to_have_count(len(prose), timeout=PATIENCE)

    assert raw_markup(rendered) == []
    assert page.locator(".katex-error, .myst :text('Unknown Directive')").count() == 0
    folded = rendered.locator("details:not([open])")
    assert folded.count() == "".join(prose).count("{solution}")
    showing = page.locator(".jp-Cell").evaluate_all(SHOWS_CODE_OR_OUTPUT)
    for cell, shows in zip(cells, showing, strict=True):
        if "hide-cell" in cell.metadata.get("tags", []):
            assert not shows
    assert any(showing)
    check_sliders(page, path)

    if name.startswith("book/"):
        page.locator(".jp-Notebook .jp-InputPrompt").first.click()
        with page.expect_response(lambda reply: is_saved(reply, name)):
            page.keyboard.press("ControlOrMeta+s")
        assert path.read_bytes() == (ROOT / name).read_bytes()


def is_saved(reply, name):
    return reply.request.method == "PUT" and f"/api/contents/{name}" in reply.url


@pytest.mark.parametrize(
    ("name", "title"), [("lemmas", "What the proofs rest on"), ("api", "API reference")]
)
def test_an_appendix_page_opens_rendered(lab, name, title):
    _, page = lab
    page.evaluate(OPEN, f"book/appendix/{name}.md")
    expect(page.get_by_role("heading", name=title)).to_be_visible(timeout=PATIENCE)
    viewer = page.locator(".jp-MarkdownViewer")
    assert not re.search("unknown directive|eval-rst", viewer.inner_text(), re.I)
    assert raw_markup(viewer) == []
