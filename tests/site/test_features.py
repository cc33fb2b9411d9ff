"""What a reader does on the site: enlarge a figure, open a solution."""

from io import BytesIO

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from tests.paths import SITE
from tests.site.reading import open_typeset


def test_a_slider_shows_one_frame_without_javascript(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((SITE / "book/index.html").as_uri())
        expect(page.locator(".ngd-slider g[data-note]:visible")).to_have_count(1)


def test_a_figure_opens_at_full_size_on_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    open_typeset(page, site + "book/02-gradient-descent.html")
    small, large = page.locator("figure img").first, page.locator("dialog[open] img")
    small.tap()
    assert large.bounding_box()["width"] > 2 * small.bounding_box()["width"]
    page.get_by_role("button", name="Close").tap()
    expect(large).to_have_count(0)


def test_a_solutions_title_toggles_that_solution(page, site):
    open_typeset(page, site + "book/02-gradient-descent.html")
    solutions = page.locator(".solution")
    is_open = "all => all.map(one => !one.matches('.toggle-hidden'))"
    solutions.first.locator(".admonition-title").click()
    assert solutions.evaluate_all(is_open) == [True] + [False] * (solutions.count() - 1)
    solutions.first.locator(".toggle-button").press("Enter")
    assert not any(solutions.evaluate_all(is_open))


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as PNG").click()
    return imread(download.value.path(), format="png")


def test_a_figure_and_a_slider_at_its_position_are_saved(page, site):
    open_typeset(page, site + "book/09-taylor-bound.html")
    figure = page.locator("figure button img").first
    figure.click()
    assert saved(page).shape[1] == figure.evaluate("image => image.naturalWidth")
    page.keyboard.press("Escape")

    small, large = (
        page.locator("article .ngd-slider"),
        page.locator("dialog .ngd-slider"),
    )
    small.locator("input").press("Home")
    small.get_by_role("button", name="Enlarge or save").click()
    assert large.bounding_box()["width"] > 1.3 * small.bounding_box()["width"]
    expect(large.locator("output")).to_contain_text("C = 0.5,")
    first = saved(page)
    large.locator("input").press("End")
    last = saved(page)
    assert first.shape[1] > 1920
    plot = slice(len(first) * 3 // 4)  # without the words underneath
    assert 0 < (first[plot] != last[plot]).mean() < 0.01


def test_switching_language_keeps_the_place(page, site):
    open_typeset(page, site + "book/09-taylor-bound.html")
    slider = page.locator(".ngd-slider")
    slider.evaluate("e => e.scrollIntoView({behavior: 'instant'})")
    for language, edition in [("日本語", "ja/"), ("English", "")]:
        # Playwright's own click would scroll the page, to reach the sticky header.
        page.get_by_role("link", name=language, exact=True).dispatch_event("click")
        page.wait_for_url(f"{site}{edition}book/09-taylor-bound.html#the-bound-at-work")
        expect(slider).to_be_in_viewport(ratio=0.5)


def test_a_phones_drawer_closes_after_a_link(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    open_typeset(page, site + "book/appendix/teaching.html")
    page.locator(".secondary-toggle").tap()
    page.locator("dialog[open]").get_by_role("link", name="Homework").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#homework > h2")).to_be_in_viewport()


@pytest.mark.parametrize("edition", ["", "ja/"])
def test_no_displayed_formula_touches_the_top_of_its_box(page, site, edition):
    open_typeset(page, f"{site}{edition}book/15-many-classes.html")
    formulas = page.locator("section > div.math > mjx-container").all()
    assert len(formulas) > 2
    for formula in formulas:  # or a transpose loses its bar
        top_rows = imread(BytesIO(formula.screenshot()), format="png")[1:3]
        assert (top_rows == top_rows[0, 0]).all()
