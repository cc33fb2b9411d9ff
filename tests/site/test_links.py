"""What the built files must hold. No browser is needed."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

from tests.paths import CONTENTS, NOTEBOOKS, PAGES, ROOT, SITE
from tests.site.reading import anchors, parsed
from tools.japanese.labels import labelled
from tools.site.folds import is_plumbing

pytestmark = pytest.mark.xdist_group("files")  # so that a page is parsed once


def test_the_site_has_no_page_that_goes_untested():
    built = {path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html")}
    # An index.html only redirects, and the rest are templates and source listings.
    others = {name for name in built if "_static/" in name or "_modules/ngdlib" in name}
    assert built - others - {"index.html", "ja/index.html"} == set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_every_local_link_has_a_target(name):
    here = SITE / name
    tags = parsed(here).find_all()
    addresses = {tag.get("href", tag.get("src")) for tag in tags} - {None}
    assert len(addresses) > len(CONTENTS)  # the sidebar alone has that many
    for link in map(urlsplit, addresses):
        if link.scheme:
            continue
        target = (here.parent / unquote(link.path)).resolve() if link.path else here
        assert target.is_relative_to(SITE), link
        assert target.exists(), link
        assert not link.fragment or unquote(link.fragment) in anchors(target), link


@pytest.mark.parametrize("name", PAGES)
def test_every_page_links_to_its_twin(name):
    (link,) = parsed(SITE / name).select("a.twin")
    twin = name.removeprefix("ja/") if name.startswith("ja/") else f"ja/{name}"
    assert ((SITE / name).parent / link["href"]).resolve() == SITE / twin
    assert parsed(SITE / twin).html["lang"] == link["hreflang"]


@pytest.mark.parametrize("name", PAGES)
def test_only_the_bibliography_links_outside(name):
    # Where the repository is known, the header has buttons that lead there.
    outside = parsed(SITE / name).select("a[href^=http]:not(.article-header-buttons a)")
    assert bool(outside) == name.endswith("references.html"), outside


def test_the_api_reference_spells_names_in_full():
    page = parsed(SITE / "book/appendix/api.html")
    assert "coef_" in [name.text for name in page.select("dd li strong")]
    assert page.find(id="ngdlib.losses.cross_entropy")


def test_a_japanese_proof_is_called_one():
    proof = parsed(SITE / "ja/book/09-taylor-bound.html").select_one("div#proof p")
    assert proof.text.startswith("証明")


def test_every_name_in_the_api_reference_links_to_its_source():
    names = parsed(SITE / "book/appendix/api.html").select(
        "dl.function > dt, dl.class > dt"
    )
    assert len(names) > 30
    assert [name["id"] for name in names if not name.select(".viewcode-link")] == []


def sections(path):
    headed = "article section:has(> :is(h1, h2, h3, h4))"
    return [section["id"] for section in parsed(path).select(headed)]


@pytest.mark.parametrize("name", CONTENTS)
def test_a_section_has_one_address_in_both_editions(name):
    english, japanese = SITE / f"{name}.html", SITE / f"ja/{name}.html"
    assert sections(english) == sections(japanese)


CHAPTERS = [
    f"{edition}book/{path.stem}.html" for edition in ("", "ja/") for path in NOTEBOOKS
]


@pytest.mark.parametrize("name", CHAPTERS)
def test_folds_lose_only_plumbing_and_never_stand_on_each_other(name):
    page = parsed(SITE / name)
    shown = "\n".join(code.text for code in page.select(".cell_input pre"))
    source = ROOT / "book" / f"{Path(name).stem}.ipynb"
    japanese = name.startswith("ja/")
    notebook = labelled(source) if japanese else nbformat.read(source, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and "text_says" not in cell.source:  # translated
            left_out = bool(cell.metadata.get("tags")) and is_plumbing(cell.source)
            assert (cell.source in shown) != left_out, cell.source

    for cell in page.select(".cell:has(> details:last-child)"):
        following = cell.find_next_sibling()
        assert not (following and following.css.match(".cell:has(> details)"))
    assert page.select(".solution + .cell") == []
    listings = sum("source_of(" in cell.source for cell in notebook.cells)
    assert page.text.count("# From ngdlib/") >= listings
    for mark in page.select(".cell summary"):
        assert bool(re.search("[A-Za-z]", mark.text)) != japanese


@pytest.mark.parametrize(
    ("code", "plumbing"),
    [
        ("import numpy as np\nfrom ngdlib import plots\nplots.use_style()", True),
        ("ink, grey = COLORS['ink'], COLORS['guide']", True),
        ("import numpy as np\nSTEP = 0.1", False),
        ("important = COLORS_SEEN", False),
    ],
)
def test_only_imports_and_styles_are_plumbing(code, plumbing):
    assert is_plumbing(code) == plumbing


@pytest.mark.parametrize(
    ("edition", "checked", "given"),
    [("", "Checked:", "Hypotheses:"), ("ja/", "検証した範囲：", "仮定：")],
)
def test_a_theorems_steps_are_folded_under_its_line(edition, checked, given):
    page = parsed(SITE / edition / "book/17-reaching-the-minimum.html")
    folds = page.select("details.checked-proof")
    assert len(folds) == len(page.select("div.theorem")) > 0
    for fold in folds:
        assert fold.find_previous_sibling().text.startswith(checked)
        assert fold.find_parent("details") is None
        assert fold.select_one("div.math + p").text.startswith(given)
        assert "Theorem(" in fold.select_one(".cell_input").text
    # Chapter 2 teaches how to read a proof.
    lesson = parsed(SITE / edition / "book/02-gradient-descent.html")
    assert checked in lesson.text
    assert lesson.select(".checked-proof") == []


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("ja/")])
def test_the_japanese_theme_has_no_english_and_one_word_for_an_exercise(name):
    page = parsed(SITE / name)
    assert "練習" not in page.text
    labels = {
        tag.get(attribute, "")
        for tag in page.select(":not(.ngd-slider *, a.reference)")
        for attribute in ("title", "data-bs-title", "aria-label", "placeholder")
    }
    labels |= {title.text for title in page.select(".admonition-title")}
    assert [label for label in labels if label and label.isascii()] == []


@pytest.mark.parametrize("edition", ["", "ja/"])
def test_the_teaching_plan_links_to_each_figure_by_its_number(edition):
    plan = SITE / edition / "book/appendix/teaching.html"
    for cell in parsed(plan).select("article td:nth-child(3)"):
        assert cell.a, cell.text
        for link in cell.select("a"):
            path, anchor = link["href"].split("#")
            figure = parsed((plan.parent / path).resolve()).find(id=anchor)
            number = figure.select_one(".caption-number").text.strip()
            assert link.text.replace("\xa0", " ").endswith(f"({number})")
            assert bool(figure.select(".ngd-slider")) == anchor.endswith("-slider")


@pytest.mark.parametrize("edition", ["", "ja/"])
def test_figures_sliders_theorems_and_exercises_are_numbered_by_chapter(edition):
    page = parsed(SITE / edition / "book/09-taylor-bound.html")
    assert page.select("figure.slider > figcaption .caption-number")
    for kind in ("figure:not(.ngd-slider)", ".theorem", ".exercise"):
        shown = [n.select_one(".caption-number").text for n in page.select(kind)]
        numbers = [text.split()[-1] for text in shown]
        assert numbers == [f"9.{k}" for k in range(1, max(len(shown), 1) + 1)]
