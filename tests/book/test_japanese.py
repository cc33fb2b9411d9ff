import re

import nbformat
import pytest

from tests.paths import ROOT
from tools.japanese import blocks, edition, labels
from tools.japanese.proofs import translate
from tools.site.proofs import dressed


@pytest.mark.parametrize("page", blocks.pages(), ids=lambda page: page.stem)
def test_the_translation_is_complete_and_current(page):
    found = [f"{page.name}, {name}: {reason}" for name, reason in blocks.problems(page)]
    assert not found, "\n".join([*found, "See docs/translation.md"])


def test_the_glossary_is_followed():
    glossary = (ROOT / "book/ja/glossary.md").read_text(encoding="utf-8")
    last_cells = re.findall(r"\| ([^|]+) \|$", glossary, re.MULTILINE)[1:]
    unwanted = [term for cell in last_cells for term in cell.split("、")]
    assert "クロスエントロピー" in unwanted
    for page in blocks.pages():
        texts = {name: block.text for name, block in blocks.translations(page).items()}
        for name, text in (texts | labels.pairs(page)).items():
            assert [term for term in unwanted if term in text] == [], (page.name, name)


# What is written upright in formulas, in Japanese as in English.
NOTATION = {"KL", "kl", "diag", "tr", "vec", "Bernoulli", "softmax", "softplus", "sign"}


def words_in_formulas(text):
    upright = re.findall(r"\\(?:text\w*|mbox|mathrm|operatorname) *\{([^}]*)\}", text)
    return set(re.findall("[A-Za-z]{2,}", " ".join(upright))) - NOTATION


def test_a_word_in_a_formula_is_noticed():
    formula = r"\mathrm{KL} + \sum_{\text{leaves}} v \textrm{ for 葉 } j"
    assert words_in_formulas(formula) == {"leaves", "for"}


@pytest.mark.parametrize("page", blocks.pages(), ids=lambda page: page.stem)
def test_no_english_remains_in_a_formula(folder, page):
    text = (folder / page.relative_to(blocks.BOOK)).read_text(encoding="utf-8")
    if page.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        shown = [o.get("data", {}) for cell in cells for o in cell.get("outputs", [])]
        text = " ".join(
            [cell.source for cell in cells if cell.cell_type == "markdown"]
            + [
                data.get("text/markdown") or data.get("text/latex", "")
                for data in shown
            ]
        )
    assert words_in_formulas(text) == set()


def test_the_line_under_a_theorem_is_translated_and_its_lemmas_are_linked():
    line = "Checked: any $n$ &emsp; Assumed: induction, $f(a, b) > 0$"
    assert dressed(translate(line + " &emsp; Restated: convex")) == (
        "検証した範囲：任意の $n$ &emsp; "
        "前提：[帰納法](appendix/lemmas.md#帰納法)、$f(a, b) > 0$ &emsp; "
        "言い換えて検証：凸"
    )


def test_a_readers_changes_are_not_overwritten(tmp_path):
    (tmp_path / "index.ipynb").write_text("mine", "utf-8")
    edition.write_pages(tmp_path, overwrite=False)
    assert (tmp_path / "index.ipynb").read_text("utf-8") == "mine"


ENGLISH = (
    "## Loss\n\nSee [this](a.md) and {eq}`e`.\n\n$$\nx = 1\n$$ (e)\n\n:label: k\n\n0.25"
)
JAPANESE = ENGLISH.replace("Loss", "損失").replace("See", "参照")


@pytest.fixture
def page(tmp_path):
    page = tmp_path / "page.ipynb"
    cell = nbformat.v4.new_markdown_cell(ENGLISH, id="abc")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), page)
    (tmp_path / "ja").mkdir()
    (tmp_path / "ja/page.md").write_text(f"<!-- block abc -->\n{JAPANESE}\n", "utf-8")
    blocks.accept(page, ["abc"])
    assert list(blocks.problems(page)) == []
    return page


def edit(file, old, new):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("block abc", "block other", "has no translation"),
        (JAPANESE, ENGLISH, "has no translation"),
        ("x = 1", "x = 2", "displayed maths"),
        ("$$ (e)", "$$ (f)", "displayed maths"),
        (":label: k", ":label: j", "labels"),
        ("(a.md)", "(b.md)", "references"),
        ("`e`", "`f`", "references"),
        ("## ", "### ", "headings"),
        ("0.25", "0.52", "decimals"),
    ],
)
def test_a_faulty_translation_is_named(page, old, new, reason):
    edit(blocks.translation_file(page), old, new)
    assert reason in dict(blocks.problems(page))["abc"]


def test_changed_english_is_stale_until_it_is_accepted(page):
    edit(page, "See", "Read")
    assert dict(blocks.problems(page)) == {"abc": "has changed since it was translated"}
    with pytest.raises(ValueError, match="xyz is not a block"):
        blocks.accept(page, ["xyz"])
    blocks.accept(page, ["abc"])
    assert list(blocks.problems(page)) == []
