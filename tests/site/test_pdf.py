import os
import re
import subprocess
import sys
from functools import cache
from unicodedata import normalize

import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader

from tests.paths import CONTENTS, NOTEBOOKS, ROOT
from tools.pdf.document import SITES
from tools.pdf.page import for_print
from tools.pdf.sliders import REWORDINGS, chosen_frames

# Groups are handed out before single tests, and a printing is too long to come last.
EDITIONS = [pytest.param(e, marks=pytest.mark.xdist_group(e)) for e in SITES]
JAPANESE = yaml.safe_load((ROOT / "book/ja/edition.yml").read_text(encoding="utf-8"))
PARTS = {"en": list(JAPANESE["parts"]), "ja": list(JAPANESE["parts"].values())}
TITLES = {
    "en": "Natural Gradients and Gradient Boosting",
    "ja": JAPANESE["config"]["title"],
}


def print_to(folder, edition, **variables):
    command = [sys.executable, "-m", "tools.pdf", edition, "--folder", folder]
    environment = os.environ | variables
    return subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8"
    )


def marks_of(outline):
    """Each bookmark of one level, with the list of those below it."""
    pairs = zip(outline, [*outline[1:], None], strict=True)
    return [(mark, below) for mark, below in pairs if not isinstance(mark, list)]


def squeezed(text):
    return "".join(normalize("NFKC", text).split())


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_pdf_is_the_whole_book(browser, site, tmp_path, edition):
    result = print_to(tmp_path, edition)
    assert result.returncode == 0, result.stderr
    (file,) = tmp_path.iterdir()
    book = PdfReader(file)

    contents, opening, *rest = marks_of(book.outline)
    parts = [part for part, _ in rest]
    assert [squeezed(part.title) for part in parts] == list(
        map(squeezed, PARTS[edition])
    )
    pages = [(part, page) for part, below in rest for page, _ in marks_of(below)]
    numbers = [p.title.split(".")[0].zfill(2) for _, p in pages if p.title[0].isdigit()]
    assert numbers == [path.stem[:2] for path in NOTEBOOKS if path.stem != "index"]
    assert len([opening, *pages]) == len(CONTENTS)

    number = book.get_destination_page_number
    starts = sorted(map(number, [*parts, *(page for _, page in pages)]))
    assert number(contents[0]) == 1
    listed = re.findall(r"(\d+)$", book.pages[1].extract_text(), re.MULTILINE)
    assert sorted(int(n) - 1 for n in listed) == [1, *starts]  # with its own footer

    assert squeezed(book.pages[0].extract_text()).startswith(squeezed(TITLES[edition]))
    for part, chapter in pages[0], pages[17]:
        second = squeezed(book.pages[number(chapter) + 1].extract_text())
        assert squeezed(part.title + chapter.title) in second

    text = "".join(page.extract_text() for page in book.pages[starts[1] : starts[2]])
    # The English word is from a solution.
    assert {"en": "resampling", "ja": "ロジット"}[edition] in text
    assert "\\(" not in text
    assert b"file:" not in file.read_bytes()


@cache
def document(edition):
    whole = BeautifulSoup()
    whole.extend([for_print(SITES[edition] / f"{n}.html", edition) for n in CONTENTS])
    return whole


@cache
def on_screen(edition):
    pages = (SITES[edition] / f"{name}.html" for name in CONTENTS)
    return "".join(page.read_text(encoding="utf-8") for page in pages)


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_link_in_print_has_a_target(site, edition):
    ids = {tag["id"] for tag in document(edition).find_all(id=True)}
    links = {a["href"][1:] for a in document(edition).find_all(href=re.compile("^#"))}
    assert len(links) > 20
    assert links <= ids


@pytest.mark.parametrize("edition", EDITIONS)
def test_print_keeps_every_definition_and_no_fold(site, edition):
    label = {"en": "Notation", "ja": "記号の定義"}[edition]
    blocks = document(edition).find_all("div", class_="notation")
    assert len(blocks) == on_screen(edition).count(f"<summary>{label}<") > 50
    assert all(block.b.text == label and ":=" in block.text for block in blocks)
    assert document(edition).find_all(["details", "summary"]) == []


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_slider_is_printed_as_four_frames(site, edition):
    sliders = document(edition).find_all("figure", class_="ngd-slider")
    assert len(sliders) == on_screen(edition).count('type="range"') > 10
    for slider in sliders:
        notes = [note.text for note in slider.select("output")]
        assert [g["data-note"] for g in slider.select("g[display=inline]")] == notes
        assert len(set(notes)) == 4
    # The text of chapter 15 looks back at this one.
    assert document(edition).find("output", string=re.compile("c = 1.111, LightGBM"))


def test_the_frames_in_print_are_in_order_and_hold_the_ends_and_the_start():
    for count in range(2, 25):
        for start in range(count):
            chosen = chosen_frames(count, start)
            assert chosen == sorted({0, start, count - 1, *chosen})
            assert (len(chosen), chosen[-1]) == (min(count, 4), count - 1)


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_reader_of_paper_is_not_told_to_drag(site, edition):
    words = {
        "en": r"(?i)\bdrag|(?<!site’s )slider",
        "ja": r"ドラッグ|(?<!サイトの)スライダー|動かして[^。]*ください",
    }[edition]
    chapters = document(edition).find_all("article", id=re.compile(r"^(\d|index)"))
    prose = [p.text for c in chapters for p in c.find_all(["p", "figcaption"])]
    assert [text for text in prose if re.search(words, text)] == []
    assert [
        r for r in REWORDINGS[edition] if not re.search(r, on_screen(edition))
    ] == []


def test_a_missing_browser_is_explained(tmp_path):
    result = print_to(tmp_path, "en", CHROMIUM="no-such-browser")
    assert result.returncode == 1
    assert "install Chromium" in result.stderr
    assert "Traceback" not in result.stderr
