"""Each page in a browser. A load is slow, so one serves all the checks of a page."""

import os
import subprocess
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from markdown_it import MarkdownIt

from tests.paths import NOTEBOOKS, PAGES, ROOT, SITE
from tests.site.reading import check_sliders, open_typeset, raw_markup

PHONE, DESK = {"width": 390, "height": 844}, {"width": 1300, "height": 900}

UNFOLD = """async () => {
    document.querySelectorAll("article details").forEach(fold => fold.open = true);
    for (const title of document.querySelectorAll(".toggle-hidden > .admonition-title"))
        title.click();
    await new Promise(done => setTimeout(done, 100));
    document.getAnimations().forEach(motion => motion.finish());
}"""
# What passes the edge of the screen, or of a box that clips it, and does not scroll.
OUT_OF_REACH = """() => [...document.querySelectorAll("article *")].filter(element => {
    if (element.closest("mjx-math *, mjx-assistive-mml, svg *")) return false;
    const {right, width} = element.getBoundingClientRect();
    if (!width) return false;
    for (let box = element.parentNode; box.closest("article"); box = box.parentNode) {
        const {overflowX} = getComputedStyle(box);
        if (["auto", "scroll"].includes(overflowX)) return false;
        const cut = right > box.getBoundingClientRect().right + 3;
        if (overflowX != "visible" && cut) return true;
    }
    return right > innerWidth + 1;
}).map(element => element.outerHTML.slice(0, 100))"""
SCROLLING_UNMARKED = """() => [...document.querySelectorAll("article *")].filter(box =>
    box.scrollWidth > box.clientWidth + 3 && box.clientWidth
    && ["auto", "scroll"].includes(getComputedStyle(box).overflowX)
    && !box.matches(".more-right")
).map(box => box.outerHTML.slice(0, 100))"""

# Axe is told to skip formulas and cannot see hidden frames, but is slowed by both.
THIN_OUT = """() => document.querySelectorAll(
    "mjx-math > *, mjx-assistive-mml, g[display=none]").forEach(e => e.remove())"""
# Contrast is the slow rule, so it is asked once of each ink on each stack of papers.
VIOLATIONS = """async () => {
    const article = document.querySelector("article.bd-article");
    const seen = new Set(), samples = new Set();
    const visit = (element, papers) => {
        const style = getComputedStyle(element);
        if (style.display == "none" || element.matches("mjx-container")) return;
        papers += [style.backgroundColor, style.backgroundImage, style.opacity];
        const look = [papers, style.color, style.fontSize, style.fontWeight].join();
        const words = [...element.childNodes].some(
            ({data}) => /[\\p{L}\\d]{2}/u.test(data ?? ""));
        if (words && !seen.has(look)) samples.add(element), seen.add(look);
        [...element.children].forEach(child => visit(child, papers));
    };
    visit(article, "");
    samples.forEach(sample => sample.dataset.sample = "");
    for (const pre of article.querySelectorAll("pre")) pre.replaceChildren(
        ...[...pre.childNodes].map(n => samples.has(n) ? n : n.textContent));
    article.normalize();
    axe.configure({rules: [{id: "color-contrast", selector: "[data-sample]"}]});
    const {violations} = await axe.run(
        {include: article, exclude: "mjx-container"},
        {resultTypes: ["violations"], preload: false});
    return violations.filter(({impact}) => ["serious", "critical"].includes(impact))
        .flatMap(({id, nodes}) => nodes.map(n => [id, n.html, n.failureSummary]));
}"""


@pytest.fixture
def visit(tab):
    """The tab, and the errors and replies that it gets during one test."""
    errors, replies = [], []

    def log(message):
        if message.type == "error":
            errors.append(message.text)

    def listen(verb):
        verb("console", log)
        verb("pageerror", errors.append)
        verb("response", replies.append)

    listen(tab.on)
    yield tab, errors, replies
    listen(tab.remove_listener)


def test_the_front_door_leads_to_every_chapter(page, site):
    page.goto(site)
    page.wait_for_url("**/book/index.html")
    assert {f"book/{path.stem}.html" for path in NOTEBOOKS} <= set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_and_accessible_and_reads_cleanly_on_a_phone(visit, site, name):
    page, errors, replies = visit
    # The editions share their markup, so for axe each covers one theme and one width.
    japanese = name.startswith("ja/")
    theme = "dark" if japanese else "light"
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(PHONE)
    open_typeset(page, site + name)
    page.evaluate(UNFOLD)
    assert page.locator("html").get_attribute("data-theme") == theme

    check_formulas_and_markup(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(OUT_OF_REACH) == []
    assert page.evaluate(SCROLLING_UNMARKED) == []
    notebook = ROOT / name.removeprefix("ja/").replace(".html", ".ipynb")
    if notebook.exists():
        check_sliders(page, notebook)
    if "book/" in name:
        page.evaluate(THIN_OUT)
        page.set_viewport_size(PHONE if japanese else DESK)
        check_accessibility(page)

    assert errors == []
    assert [reply.url for reply in replies if not reply.ok] == []
    assert sum(int(reply.headers["content-length"]) for reply in replies) < 4e6


def check_formulas_and_markup(page):
    assert page.locator(".math:not(:has(mjx-container))").count() == 0
    # MathJax draws an unknown command in red, instead of reporting an error.
    assert page.locator("mjx-merror, mjx-container [style*='color: red']").count() == 0
    assert raw_markup(page.locator("main")) == []


def check_accessibility(page):
    for alt in page.locator("article img").evaluate_all("all => all.map(i => i.alt)"):
        assert alt
        assert not alt.endswith(".png")  # Sphinx falls back on the file name
    assert violations(page) == []


def violations(page):
    page.add_script_tag(content=Axe().axe_script)
    return page.evaluate(VIOLATIONS)


def test_pale_text_is_caught(tab, site):
    tab.emulate_media(color_scheme="light")
    tab.set_viewport_size(DESK)
    open_typeset(tab, site + "book/02-gradient-descent.html")
    tab.evaluate(UNFOLD)
    tab.evaluate(THIN_OUT)
    for kind in ("h2", "pre .nn", ".solution p"):
        tab.locator(f"article {kind}").last.evaluate("e => e.style.color = '#ccc'")
    assert [rule for rule, *_ in violations(tab)].count("color-contrast") == 3


def test_a_formula_that_is_cut_off_is_caught(page, site):
    page.set_viewport_size(PHONE)
    open_typeset(page, site + "book/index.html")
    page.evaluate("""() => {
        const formula = document.querySelector("article p").appendChild(
            Object.assign(document.createElement("span"), {className: "math"}));
        formula.append(MathJax.tex2chtml("x+".repeat(40), {display: false}));
        MathJax.startup.document.clear();
        MathJax.startup.document.updateDocument();
    }""")
    assert page.evaluate(OUT_OF_REACH) == []
    page.add_style_tag(content="span.math > * { overflow: hidden !important }")
    assert page.evaluate(OUT_OF_REACH) != []


def test_mathematics_is_typeset_without_a_server(page):
    open_typeset(page, (SITE / "book/03-kl-and-fisher.html").as_uri())
    assert page.locator("mjx-container").count() == page.locator(".math").count() > 50


def test_emphasis_that_fails_beside_japanese_punctuation_is_caught(page):
    page.set_content(MarkdownIt().render("**計量（メトリック）**です。**計量**です。"))
    assert len(raw_markup(page.locator("body"))) == 4  # the first pair's asterisks


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 skipped"), ("true", "1 error")])
def test_a_missing_browser_skips_but_fails_in_ci(ci, outcome):
    test = f"{__file__}::test_mathematics_is_typeset_without_a_server"
    environment = os.environ | {"CI": ci, "CHROMIUM": "no-such-browser"}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", test],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert outcome in result.stdout
    assert "no browser was found" in result.stdout
