"""Chapter 13 promises to run on a reader's CSV after a change to one cell.

Most tests run only the cells that they need, taken from the notebook by their ids.
"""

import ast
import io
import pickle
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest

from ngdlib.estimators import NaturalLogisticRegression, NormalBoostingRegressor
from tests.paths import ROOT
from tools.japanese.labels import labelled
from tools.refresh import refresh

CHAPTER = ROOT / "book/13-your-own-data.ipynb"
CELLS = {cell.id: cell.source for cell in nbformat.read(CHAPTER, as_version=4).cells}
JAPANESE = {cell.id: cell.source for cell in labelled(CHAPTER).cells}
DEFINITIONS = "fe33d51e reading checking 17b4c80c helpers intervals judging new-rows"
COEFFICIENTS, THEIR_FIGURE = "f1316622 03621822 77cf9558", "2e83e2d0"
LABEL = f"{COEFFICIENTS} 50ee33a3 mattered-label"
QUANTITY = "cdbc1339 final-quantity"
TEMPLATE = f"{LABEL} {QUANTITY} final-models"


def flats(n=120):
    rng = np.random.default_rng(0)
    area, zone = rng.uniform(20, 90, n), rng.choice(["East", "North", "West"], n)
    return pd.DataFrame(
        {
            "zone": zone,
            "area": area.round(1),
            "rooms": rng.integers(1, 6, n),
            "rent": (25 * area * rng.lognormal(0, 0.2, n)).round(),
            "let": np.where(area + rng.normal(0, 25, n) < 55, "yes", "no"),
        }
    )


FLATS = flats()


def saved(table=FLATS, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def typed(name, *values, table=FLATS):
    """The file with these values in one column, from row 3 down."""
    table = table.astype({name: object})
    table.loc[3 : 2 + len(values), name] = values
    return saved(table)


def dressed(name, form):
    return saved(FLATS.assign(**{name: FLATS[name].map(form.format)}))


def with_line(text, at):
    lines = saved().splitlines()
    return "\n".join([*lines[:at], text, *lines[at:]])


def quick(**options):
    return NormalBoostingRegressor(n_estimators=5, learning_rate=0.3, **options)


def run(file, cells=COEFFICIENTS, label="let", quantity="rent", code=CELLS, **options):
    names = {"label": label, "quantity": quantity}
    with plt.rc_context():
        for cell in DEFINITIONS.split():
            exec(code[cell], names)
        if isinstance(file, str):
            file = file.encode()
        if isinstance(file, bytes):
            file = names["read"](io.BytesIO(file), **options)
        names |= {"table": file, "NormalBoostingRegressor": quick}
        for cell in cells.split():
            exec(code[cell], names)
    return names


def reference(table=FLATS):
    """The coefficients of the two columns of numbers, without the template."""
    X = pd.get_dummies(table.drop(columns=["let", "rent"]), drop_first=True)
    return NaturalLogisticRegression().fit(X, table["let"]).coef_[0, :2]


def slopes(names):
    coefficients = names["summary"]["coef"]
    assert len(coefficients) == 5  # with the intercept and two zones
    return coefficients.rename(str.lower)[["area", "rooms"]]


DAYS = pd.date_range("2024", periods=120)
EUROPEAN = {"sep": ";", "decimal": ","}
CYRILLIC = {"encoding": "cp1251"}
DOTTED = FLATS["rent"].map("{:,.0f}".format).str.replace(",", ".")
DOTS = saved(FLATS.assign(rent=DOTTED), **EUROPEAN)
READABLE = {
    "clean": (saved(), {}),
    "Excel's UTF-8": (saved(lineterminator="\r\n").encode("utf-8-sig"), {}),
    "all quoted": (saved(quoting=1), {}),
    "spaces": (saved().replace(",", " , "), {}),
    "empty rows": (with_line(",,,,\n", 9) + "\n,,,,\n", {}),
    "an empty column": (saved().replace("\n", ",\n"), {}),
    "a comma after each row": (saved().replace("\n", ",\n").replace("let,", "let"), {}),
    "row numbers": (saved(index=True), {}),
    "an id": (saved(FLATS.assign(flat_id=7 * FLATS.index + 1000)), {}),
    "names": (saved(FLATS.assign(owner=[f"P{i}" for i in range(120)])), {}),
    "dates": (saved(FLATS.assign(seen=DAYS.strftime("%d.%m.%Y"))), {}),
    "a constant": (saved(FLATS.assign(city="Leeds")), {}),
    "a category called None": (saved().replace("North", "None"), {}),
    "a category called NA": (saved().replace("North", "NA"), {}),
    "a category called Average": (saved().replace("North", "Average"), {}),
    "a category left blank": (saved().replace("North", ""), {}),
    "grades": (saved().replace("North", "East+").replace("West", "East-"), {}),
    "TRUE and FALSE": (saved().replace("yes", "TRUE").replace(",no", ",FALSE"), {}),
    "1 and 0": (saved().replace("yes", "1").replace(",no", ",0"), {}),
    "semicolons": (saved(sep=";"), {}),
    "bars": (saved(sep="|"), {}),
    "decimal commas": (saved(**EUROPEAN), {}),
    "decimal commas in quotes": (saved(decimal=","), {}),
    "commas in words too": (saved(**EUROPEAN).replace("st", "st, 'a', b"), {}),
    "Unicode text": (saved(sep="\t").encode("utf-16"), {}),
    "old line ends": (saved(lineterminator="\r"), {}),
    "capitals": (saved().upper(), {}),
    "a title": ("Flats\n" + saved(), {}),
    "a title with a comma": ("Flats, to let\n\n" + saved(**EUROPEAN), {}),
    "a padded title": ("Flats,,,,\n,,,,\n" + saved(), {}),
    "details of the export": ("Made,today\nBy,us\n\n" + saved(), {}),
    "a line for Excel": ("sep=;\n" + saved(sep=";"), {}),
    "a line break in a word": (saved().replace("West", '"West\nEnd"'), {}),
    "a padded title and semicolons": ("Flats;;;;\n" + saved(**EUROPEAN), {}),
    "tabs and decimal commas": ("Flats\n" + saved(sep="\t", decimal=","), {}),
    "other separators in a word": (saved().replace("West", "West;\t|End"), {}),
    "three decimals": (dressed("area", "{:.3f}"), {}),
    "told the layout": (saved(**EUROPEAN), EUROPEAN),
    "told of spaces": (saved(sep=" "), {"sep": " "}),
    "told of thousands": (dressed("rent", "{:,.0f}"), {"thousands": ","}),
    "told of dots": (DOTS, {"thousands": "."}),
    "told the encoding": (saved().replace("West", "Юг").encode("cp1251"), CYRILLIC),
    "told of a title": ("Flats\n" + saved(), {"skiprows": 1}),
    "told of units": (with_line(",m2,,GBP,", 1), {"skiprows": [1]}),
    "told of a note": (saved() + "Total,1,2,3,\nSource, us\n", {"nrows": 120}),
}


@pytest.mark.parametrize(("file", "options"), READABLE.values(), ids=READABLE)
def test_a_readable_file_gives_the_clean_result(capsys, file, options):
    names = run(file, **options)
    np.testing.assert_allclose(slopes(names), reference(), rtol=1e-6)
    np.testing.assert_array_equal(names["clean"]["rent"], FLATS["rent"])
    assert "Warning" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("None NA x", "utf-8"),
        ("東京 大阪 名古屋", "utf-8-sig"),
        ("東京 大阪 名古屋", "cp932"),
        ("Zürich Île-de-Ré £5", "cp1252"),
    ],
)
def test_a_category_keeps_its_name(words, encoding):
    table = FLATS.assign(zone=words.split() * 40)
    clean = run(saved(table).encode(encoding), "f1316622")["clean"]
    assert clean["zone"].tolist() == table["zone"].tolist()


@pytest.mark.parametrize("sep", ";\t|")
@pytest.mark.parametrize("rows", [1, 10_000])
def test_decimal_commas_in_every_column_are_no_separators(tmp_path, sep, rows):
    values = np.random.default_rng(0).integers(999, size=(rows, 3)) / 10
    table = pd.DataFrame(values, columns=[*"abc"])
    table.to_csv(tmp_path / "a.csv", sep=sep, decimal=",", index=False)
    pd.testing.assert_frame_equal(run(FLATS, "")["read"](tmp_path / "a.csv"), table)


def test_a_number_that_marks_a_gap_may_be_written_with_decimals():
    table = run(typed("area", "-99", "-99.0"), "", na_values=-99)["table"]
    assert table.index[table["area"].isna()].tolist() == [3, 4]


def test_a_mark_for_thousands_is_not_taken_out_of_decimals():
    with pytest.raises(ValueError, match="'area' looks like numbers"):
        run(saved(FLATS.assign(rent=DOTTED)), thousands=".")


@pytest.mark.parametrize("mark", ["", "NA", "None", "n/a", "#N/A", "NULL"])
def test_the_usual_marks_among_numbers_are_gaps(mark):
    file = typed("area", mark).replace(",", ";").replace(".", ",")
    area = run(file, "f1316622")["clean"]["area"]
    pd.testing.assert_series_equal(area, FLATS["area"].mask(FLATS.index == 3))


@pytest.mark.parametrize("labels", [("TRUE", "FALSE"), ("1", "0")])
def test_rows_without_a_label_are_left_out(labels):
    table = FLATS.assign(let=np.where(FLATS["let"] == "yes", *labels))
    names = run(typed("let", "", "", table=table))
    np.testing.assert_allclose(slopes(names), reference(FLATS.drop([3, 4])), rtol=1e-6)


SUMS = ",{:.1f},{},{},".format(*FLATS[["area", "rooms", "rent"]].sum())
FIRST = ",{:.1f},{},{},".format(*FLATS[["area", "rooms", "rent"]][:30].sum())
STRAY = saved(FLATS.assign(zone=FLATS["zone"].mask(FLATS.index.isin([8, 58]), "?")))
STRAY = STRAY.replace("?", '"East', 1).replace("?", 'West"')
WHOLE = FLATS.assign(area=FLATS["area"].round().astype(int))
FAULTY = {
    "a spreadsheet's error": (typed("area", "#VALUE!"), "'area' .* '#VALUE!' in row 3"),
    "a word among few numbers": (typed("rooms", "two"), "'rooms' .* 'two'"),
    "a mark of its own": (typed("rent", "?"), r"'rent' .* '\?' .* na_values"),
    "infinity": (typed("area", "inf"), "'area' .* 'inf' in row 3"),
    "currency": (dressed("rent", "£{:,.0f}"), "'rent' looks like numbers.* '£"),
    "percentages": (dressed("rooms", "{}%"), "'rooms' looks like numbers"),
    "units after": (dressed("area", "{} sqm"), "'area' looks like numbers"),
    "units before": (dressed("rent", "CHF {:.0f}"), "'rent' looks like numbers"),
    "units in a row": (with_line(",m2,,GBP,", 1), "'area' .* 'm2' in row 0"),
    "a second header": (with_line("zone,area,rooms,rent,let", 61), "'area'.* row 60"),
    "commas for thousands": (dressed("rent", "{:,.0f}"), "'rent' .* thousands"),
    "dots beside decimal commas": (DOTS, "'rent' .* thousands"),
    "dots beside points": (saved(FLATS.assign(rent=DOTTED)), "'rent' .* two ways"),
    "dots alone": (saved(WHOLE.assign(rent="1.234"), sep=";"), "1.234 .* two ways"),
    "infinity in a DataFrame": (FLATS.replace(5, np.inf), "'rooms' is infinite"),
    "a label in capitals": (typed("let", *["YES"] * 9), "'let' has .*'YES'"),
    "a mistyped label": (typed("let", "yse"), "'let' has .* 'yse': 1"),
    "an ambiguous label": (typed("let", *["NA"] * 9), "'let' .* 'NA': 9.* na_values"),
    "one class": (saved(FLATS.assign(let="no")), "'let' has {'no': 120}"),
    "a measurement for a label": (saved(FLATS.assign(let=FLATS["area"])), "'let' has"),
    "words for a quantity": (saved(FLATS.assign(rent=FLATS["zone"])), "'rent' needs"),
    "a second spelling": (typed("zone", "west."), "'zone' .*'west.'"),
    "totals": (saved() + "Summe" + SUMS, "Row 120 is the sum"),
    "nameless totals": (saved() + SUMS + "\n,,,,\nSource: us", "Row 120 is the sum"),
    "one total": (saved() + f"合計,,,{FLATS['rent'].sum()},", "Row 120 is the sum"),
    "totals on top": (with_line("All" + SUMS, 1), "Row 0 is the sum"),
    "a subtotal": (with_line("East" + FIRST, 31), "Row 30 is the sum"),
    "stray quotes": (STRAY, "A quote in row 8 swallows"),
    "an open quote": (with_line('"East,50,2,900,no', 50), "A quote in row 49"),
    "a short row": (with_line("East,50,900,no", 50), "Row 49, .* does not fit"),
    "an early stray comma": (with_line("East,50,2,1,200,no", 1), "header"),
    "a late stray comma": (with_line("East,50,2,1,200,no", 50), "Row 49, .* not fit"),
    "no such column": (saved().replace("let", "taken"), "no column .'let'.*'taken'"),
    "no text": (bytes(range(256)) * 9 + b"\0", "encoding"),
    "no rows": (saved(FLATS[:0]), "0 rows"),
    "nothing": ("", "empty"),
}


@pytest.mark.parametrize(("file", "message"), FAULTY.values(), ids=FAULTY)
def test_a_faulty_file_is_refused_by_name(file, message):
    with pytest.raises(ValueError, match="(?s)" + message.replace(" ", r"\s")):
        run(file)


def test_categories_that_look_like_numbers_can_be_declared():
    table = FLATS.assign(rooms=FLATS["rooms"].map(lambda k: str(k) if k < 3 else "3+"))
    with pytest.raises(ValueError, match="astype"):
        run(table)
    assert "rooms_3+" in run(table.astype({"rooms": "category"}))["summary"].index


def test_stray_quotes_can_be_meant():
    assert len(run(STRAY, "", quoting=3)["table"]) == 120


SCATTERED = np.random.default_rng(2).choice(900_000, 120, replace=False) + 100_000
IDENTIFIERS = {
    "customer_no": SCATTERED,
    "by year": 2023_000 + np.arange(120) // 100 * 1000 + np.arange(120),
    "shuffled": SCATTERED.argsort() + 5001,
    "serial": np.sort(SCATTERED) + 10**7,
    "padded": [f"{k:08}" for k in SCATTERED],
    "long": [f"{k}{k}{k}" for k in SCATTERED],
    "phone number": [f"+44 20 {k}" for k in SCATTERED],
}


def test_an_identifier_is_no_feature_but_a_measurement_is():
    paid = np.random.default_rng(0).lognormal(13, 0.4, 120).round()
    assert len({*paid}) == 120
    table = FLATS.assign(**IDENTIFIERS, paid=paid, no_of_views=SCATTERED % 50)
    names = run(saved(table), "f1316622")
    assert names["inputs"] == ["zone", "area", "rooms", "paid", "no_of_views"]
    assert "serial" in names["checked"](table, "let", None, keep=["serial"])[1]


def test_a_few_blank_words_cause_no_separation(capsys):
    table = FLATS.copy()
    table.loc[table.index[table["let"] == "no"][:3], "zone"] = None
    assert run(saved(table))["summary"]["se"].notna().all()
    assert "Warning" not in capsys.readouterr().out


def test_a_coefficient_without_an_estimate_is_explained_and_not_drawn(
    capsys, monkeypatch
):
    monkeypatch.setattr(plt, "show", lambda: None)
    names = run(typed("zone", "South"), f"{COEFFICIENTS} {THEIR_FIGURE}")
    plt.close(names["fig"])
    assert "rare category" in " ".join(capsys.readouterr().out.split())
    ticks = [tick.get_text() for tick in names["ax"].get_yticklabels()]
    dots = names["ax"].lines[-1].get_ydata()
    assert {*ticks} - {ticks[row] for row in dots} == {"zone_South (no estimate)"}


@pytest.fixture(scope="module")
def fitted():
    return run(saved(FLATS.assign(customer_no=SCATTERED)), TEMPLATE)


NEW = FLATS[["rooms", "area", "zone"]][:8]
AWKWARD = ["007", "=1+1", "+81", "-5", "@A1", "#REF!", "1e5", "12345678901234567890"]


def in_a_new_process(folder, code):
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


@pytest.mark.notebook
@pytest.mark.xdist_group("fitted")
def test_the_saved_model_predicts_a_file_in_a_new_process(fitted, tmp_path):
    names = dict(fitted)
    exec(CELLS["saving"].replace("= None", f"= {str(tmp_path)!r}"), names)
    (folder,) = tmp_path.iterdir()
    new = NEW.assign(**{"=who": AWKWARD, "doubts": "mine", "predicted let": "too"})
    new.rename(columns={"area": "AREA"}).to_csv(folder / "a", index=False, **EUROPEAN)
    # A pipeline holds nothing of the notebook's, so plain pickle will do for it.
    (folder / "plain").write_bytes(pickle.dumps(names["classifier"]))
    script = names["script"].replace("new-rows.csv", "a").replace("predictions", "b")
    in_a_new_process(folder, script + "pickle.load(open('plain', 'rb'))")

    sheet = openpyxl.load_workbook(folder / "b.xlsx").active
    columns = {cells[0].value: cells for cells in sheet.columns}
    assert {cell.data_type for cell in columns["=who"]} == {"s"}
    found = {name: [c.value for c in cells[1:]] for name, cells in columns.items()}
    assert found["=who"] == AWKWARD
    assert {*found["doubts"], *found["predicted let"]} == {"mine", "too"}

    X = pd.get_dummies(FLATS[["area", "rooms", "zone"]], drop_first=True)
    chances = NaturalLogisticRegression().fit(X, FLATS["let"]).predict_proba(X[:8])
    np.testing.assert_allclose(found["new P(yes)"], chances[:, 1], rtol=1e-6)
    rents = quick(random_state=0).fit(X, names["there"](FLATS["rent"])).predict(X[:8])
    np.testing.assert_allclose(found["new rent middle"], names["back"](rents))


@pytest.mark.notebook
@pytest.mark.xdist_group("fitted")
def test_no_file_is_overwritten_and_no_csv_is_written(fitted, tmp_path):
    (tmp_path / "mine.xlsx").write_bytes(b"mine")
    with pytest.raises(FileExistsError):
        fitted["predict"](NEW, tmp_path / "mine.xlsx")
    with pytest.raises(ValueError, match="xlsx"):
        fitted["predict"](NEW, tmp_path / "mine.csv")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]


@pytest.mark.notebook
@pytest.mark.xdist_group("fitted")
def test_a_long_identifier_in_an_index_keeps_its_digits(fitted, tmp_path):
    new = NEW.set_axis(pd.Index(10**18 + np.arange(8), name="key"))
    fitted["predict"](new, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A3"].value == str(
        10**18 + 1
    )


@pytest.mark.notebook
@pytest.mark.xdist_group("fitted")
def test_new_rows_are_read_like_the_known_ones(fitted):
    predict = fitted["predict"]
    respelt = predict(NEW.assign(zone=NEW["zone"].str.upper() + " "))
    assert respelt["P(yes)"].equals(predict(NEW)["P(yes)"])
    assert set(respelt["doubts"]) == {""}

    odd = predict(io.StringIO("zone;area;rooms\nDocks;50,5;2\n;NA;2\n"))
    assert odd["doubts"].tolist() == ["unseen zone.", "gaps: 2."]
    assert odd[["P(yes)", "rent low"]].notna().all(axis=None)
    assert predict(NEW.assign(zone=np.nan, area=None))["P(yes)"].notna().all()
    with pytest.raises(ValueError, match=r"'area' needs numbers, not \['big'"):
        predict(NEW.assign(area="big"))
    with pytest.raises(ValueError, match=r"no column \['rooms'"):
        predict(NEW.drop(columns="rooms"))


@pytest.mark.parametrize(
    ("absent", "expected"),
    [
        ("label", ["rent low", "rent middle", "rent high"]),
        ("quantity", ["predicted let", "P(no)", "P(yes)"]),
    ],
)
@pytest.mark.notebook
def test_one_target_is_enough(absent, expected, capsys, monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    cells = f"{TEMPLATE} 77b1eb56 {THEIR_FIGURE} e4479816 1c01447b"
    names = run(FLATS, cells, **{absent: None})
    assert list(names["predict"](FLATS))[5:] == [*expected, "doubts"]
    assert "no longer applies" not in capsys.readouterr().out


@pytest.mark.notebook
def test_the_folded_plumbing_is_typed(tmp_path):
    cells = [CELLS[cell] for cell in ("fe33d51e", "reading", "checking", "new-rows")]
    file = tmp_path / "plumbing.py"
    file.write_text("\n".join(cells).replace("plots.use_style()", ""), encoding="utf-8")
    # Without the imports that other cells need, mypy has far less to read.
    for command in (
        "ruff check --quiet --select=F401 --fix",
        "mypy --disable-error-code=import-untyped",
    ):
        arguments = [sys.executable, "-m", *command.split(), file]
        subprocess.run(arguments, cwd=ROOT, check=True)


def test_a_skewed_target_with_zeros_gets_no_negative_interval():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"x": rng.normal(size=300)})
    sales = pd.Series(rng.poisson(np.exp(1 + X["x"] + rng.normal(size=300))), X.index)
    names = run(FLATS, "")
    model = NormalBoostingRegressor(n_estimators=30, learning_rate=0.2, random_state=0)
    scale, _, band = names["compare_intervals"](model, X, sales.astype(float), 3)
    assert scale == "square root"
    assert band["low"].min() == 0
    assert band["true"].between(band["low"], band["high"]).mean() > 0.88


def test_checking_leaves_the_readers_table_as_it_was():
    table = FLATS.assign(zone=FLATS["zone"] + " ", city="Leeds")
    pd.testing.assert_frame_equal(run(table.copy())["table"], table)


def test_no_message_of_the_japanese_template_is_english():
    """Most are shown only on other tables, so the stored outputs cannot tell."""
    english = set()
    for cell in f"{DEFINITIONS} {TEMPLATE} {THEIR_FIGURE}".split():
        nodes = list(ast.walk(ast.parse(JAPANESE[cell])))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        quoted = [c.args[0] for c in calls if ast.unparse(c.func) == "text_says"]
        for node in {*nodes} - {*docstrings, *quoted}:
            text = str(node.value) if isinstance(node, ast.Constant) else ""
            if text.isascii() and re.search("[a-z]{2}:? | [a-z]{2}", text):
                english.add(text)
    assert english == {
        "SELECT Delimiter FROM sniff_csv(?, null_padding=true)",
        "Found unknown categories",  # a warning to hide
    }


@pytest.mark.notebook
@pytest.mark.filterwarnings("error:Glyph")
def test_the_japanese_template_runs_on_a_japanese_table(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(plt, "show", lambda: (plt.gcf().canvas.draw(), plt.close()))
    table = FLATS.replace({"East": "東", "North": "北", "West": "西"})
    table = table.set_axis(["地域", "面積", "部屋数", "家賃", "成約"], axis=1)
    file = typed("地域", "南", table=table).encode("cp932")
    cells = f"{TEMPLATE} 77b1eb56 {THEIR_FIGURE} e4479816 1c01447b"
    names = run(file, cells, "成約", "家賃", JAPANESE)

    printed = capsys.readouterr().out
    assert "これは準完全分離です" in printed.replace("\n", "")
    listed = re.findall(r"(?m)^(.*) 欠損 ", printed)
    assert [len(name.encode("cp932")) for name in listed] == [18] * 5  # a byte a column

    names["predict"](table[:1].assign(地域="港", 面積=np.nan), tmp_path / "予測.xlsx")
    (found,) = pd.read_excel(tmp_path / "予測.xlsx").to_dict("records")
    assert found["注意点"] == "欠損値1個。地域 に未知のカテゴリ。"
    assert found["家賃 の区間の下端"] < found["家賃 の区間の上端"]


READERS_CELL = """
import matplotlib_fontja
table = read("mine.csv")
label, quantity = "解約", "cost in $_$"
"""


@pytest.mark.notebook
def test_the_chapter_runs_on_an_awkward_table_of_three_classes(tmp_path):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 70, 200)
    stage = np.digitize(age + rng.normal(0, 10, 200), [37, 53])
    table = pd.DataFrame(
        {
            "<b>age</b>": age,
            "cost in $_$": 3 * age + rng.normal(size=200),
            "地域": rng.choice(["東", "西", "南"], 200),
            "解約": np.array(["$^$", "None", "はい"])[stage],
        }
    ).mask(rng.random((200, 4)) < 0.05)
    table["member"] = rng.random(200) < 0.5
    options = {"sep": ";", "decimal": ",", "encoding": "cp932", "index": False}
    table.to_csv(tmp_path / "mine.csv", **options)

    notebook = nbformat.read(CHAPTER, as_version=4)
    (cell,) = (cell for cell in notebook.cells if cell.id == "your-table")
    cell.source = READERS_CELL
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    refresh(tmp_path / "mine.ipynb")  # which fails at any remark on the text

    cells = nbformat.read(tmp_path / "mine.ipynb", as_version=4).cells
    assert "Glyph" not in str([cell.get("outputs") for cell in cells])  # none missing
    printed = {
        cell.id: "".join(o.text for o in cell.outputs if o.get("name") == "stdout")
        for cell in cells
        if cell.cell_type == "code"
    }
    for expected in ("log-odds of はい (the fit converged)", "地域_西", "<b>age</b>"):
        assert expected in printed["77cf9558"]
    for expected in ("P($^$)", "P(None)", "P(はい)", "cost in $_$ high"):
        assert expected in printed["saving"]
    assert printed["mattered-label"].startswith("<b>age</b>")
    assert {file.name for file in tmp_path.iterdir()} == {"mine.csv", "mine.ipynb"}
