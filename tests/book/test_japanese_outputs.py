"""A Japanese chapter runs the English code, and shows the same results in Japanese."""

import ast
import re
import shutil
from collections import Counter
from functools import cache

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.paths import NOTEBOOKS
from tools.japanese import labels, outputs
from tools.refresh import main, refresh

each_chapter = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
NAMES = {"LightGBM", "XGBoost", "ngdlib", "scikit-learn", "exp", "log", "nan", "NaN"}


@cache
def code_cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


class WithoutWords(ast.NodeTransformer):
    """Of a string, leaves only the values that are put into it, in any order."""

    def visit_Constant(self, node):
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node):
        fields = [part.value for part in node.values if hasattr(part, "format_spec")]
        return ast.Constant(" ".join(sorted({ast.dump(self.visit(f)) for f in fields})))


def without_words(code):
    return ast.dump(WithoutWords().visit(ast.parse(code.replace(labels.FONT, ""))))


def text_of(output):
    """The words of a result, a table, a figure or a slider, but not of a proof."""
    data = output.get("data", {})
    if "text/html" in data:
        html = BeautifulSoup(data["text/html"], "html.parser")
        hidden = [tag.get("data-note") or tag.get("alt") or "" for tag in html()]
        return " ".join([html.get_text(" "), *hidden])
    is_typeset = {"text/markdown", "text/latex"} & data.keys()
    return "" if is_typeset else output.get("text") or data["text/plain"]


def english_words(text):
    """Words of three letters or more, but not mathematics or names_of_code."""
    words = re.findall(r"[A-Za-z][\w-]+[A-Za-z\d]", re.sub(r"\$.*?\$", "", text), re.A)
    return {w for w in words if "_" not in w and re.search("[A-Za-z]{3}", w)} - NAMES


def numbers(cell):
    """Every number that the cell prints, and every point of its slider."""
    shown = [o for o in cell.outputs if "image/png" not in o.get("data", {})]
    html = "".join(o.get("data", {}).get("text/html", "") for o in shown)
    text = " ".join([*map(text_of, shown), *re.findall(' d="(.*?)"', html)])
    return Counter(re.findall(r"[-−]?\d+(?:\.\d+)?(?:e[-+]\d+)?", text))


@each_chapter
def test_the_japanese_outputs_are_current(path):
    assert outputs.stored(path), f"run python -m tools.japanese refresh {path.stem}"


@each_chapter
def test_every_label_is_still_in_the_code(path):
    code = "\n".join(cell.source for cell in code_cells(path))
    gone = [e for e in labels.pairs(path) if not re.search(labels.pattern(e), code)]
    assert gone == []


@each_chapter
def test_only_the_strings_differ_from_the_english_code(folder, path):
    both = zip(code_cells(path), code_cells(folder / path.name), strict=True)
    for english, japanese in both:
        same = without_words(english.source) == without_words(japanese.source)
        assert same, japanese.source


@each_chapter
def test_every_number_of_the_english_results_is_in_the_japanese(folder, path):
    both = zip(code_cells(path), code_cells(folder / path.name), strict=True)
    for english, japanese in both:
        assert len(english.outputs) == len(japanese.outputs), japanese.outputs
        assert not numbers(english) - numbers(japanese), english.id


WORDS_UNDER_A_PROOF = re.compile(
    "(?m)^((Lemmas|Checked): .*|(補題|検証した範囲)：.*|Notation: |記号の定義：)"
)


def mathematics(path):
    shown = [o.get("data", {}) for cell in code_cells(path) for o in cell.outputs]
    typeset = [data.get("text/markdown") or data.get("text/latex") for data in shown]
    return [WORDS_UNDER_A_PROOF.sub("", text) for text in typeset if text]


@each_chapter
def test_a_japanese_chapter_has_the_english_mathematics(folder, path):
    assert mathematics(folder / path.name) == mathematics(path)
    assert "ます。" in nbformat.read(folder / path.name, as_version=4).cells[0].source


@each_chapter
def test_a_japanese_proof_has_no_english(folder, path):
    cells = nbformat.read(folder / path.name, as_version=4).cells
    shown = [o.get("data", {}) for cell in cells for o in cell.get("outputs", [])]
    for text in (data.get("text/markdown", "") for data in shown):
        if r"\begin{aligned}" in text:
            assert not re.search("[A-Za-z]", re.sub(r"\$.*?\$|&emsp;", "", text))


@each_chapter
def test_no_english_remains_in_a_figure_a_slider_or_a_result(folder, path):
    kept, cells = labels.kept(path), code_cells(folder / path.name)
    found = {c.id: english_words(" ".join(map(text_of, c.outputs))) for c in cells}
    left = {name: words - kept for name, words in found.items() if name not in kept}
    assert {name: words for name, words in left.items() if words} == {}
    assert kept - found.keys() - set().union(*found.values()) == set(), (
        "no longer shown"
    )


@pytest.mark.parametrize(
    ("japanese", "same"),
    [
        ('print(f"{b:.1f} は {a}", "値")', True),
        ('print(f"{b:.1f} は {c}", "値")', False),
        ('print(f"{b:.1f}", "値")', False),
        ('print(f"{b:.1f} は {a}", 1)', False),
    ],
)
def test_a_translation_may_reorder_values_but_not_change_them(japanese, same):
    english = 'print(f"{a:9} has {b:.1f}", "value")'
    assert (without_words(english) == without_words(japanese)) == same


def test_a_label_is_found_across_lines_and_the_longest_wins():
    pairs = {'"a"': '"あ"', '"a" "b"': '"あい"'}
    assert labels.translate('f("a"\n  "b", "a")', pairs) == 'f("あい", "あ")'


@pytest.mark.parametrize("text", ['"a" -> "あ"', '"a" => "あ"\n"a" => "い"'])
def test_a_faulty_line_of_labels_is_named(tmp_path, text):
    page = tmp_path / "page.ipynb"
    labels.file(page).parent.mkdir(parents=True)
    labels.file(page).write_text(text, "utf-8")
    with pytest.raises(ValueError, match=r'page\.txt needs one line .* for "a"'):
        labels.pairs(page)


@pytest.mark.notebook
def test_a_refresh_stores_japanese_outputs_until_the_chapter_changes(tmp_path):
    page = tmp_path / "page.ipynb"
    code = f"""import matplotlib.pyplot as plt
from ngdlib import plots
{labels.STYLE}
print("loss", 1 / 4)
plt.title("weight $w$")
plt.xlabel("forgotten")
plt.show()"""
    cell = nbformat.v4.new_code_cell(code, id="abc")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), page)
    labels.file(page).parent.mkdir(parents=True)
    labels.file(page).write_text('"loss" => "損失"\n"weight $ => "重み $', "utf-8")
    main([str(page)])
    printed, figure = outputs.stored(page)["abc"]  # and no warning of a missing letter
    assert printed.text == "損失 0.25\n"
    assert "重み $w$" in text_of(figure)
    assert english_words(text_of(figure)) == {"forgotten"}
    page.write_text(page.read_text("utf-8").replace("1 / 4", "1 / 5"), "utf-8")
    assert outputs.stored(page) is None


@pytest.mark.notebook
def test_a_japanese_notebook_stays_japanese_when_a_reader_runs_it(folder, tmp_path):
    path = tmp_path / "01-logistic-model.ipynb"
    shutil.copy(folder / path.name, path)
    refresh(path)
    for before, after in zip(
        code_cells(folder / path.name), code_cells(path), strict=True
    ):
        printed = [[o.text for o in c.outputs if "text" in o] for c in (before, after)]
        assert printed[0] == printed[1]
