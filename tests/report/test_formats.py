import csv
import io
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from report.handmade import HOSTILE, comparison, result, sweep, unfinished

CONTRACT = (
    "corpus tokenizer scheme selector features threshold classifier status reason terms metrics "
    "tied_with_best"
)


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def mixed():
    made = result([("tfidf", 200), ("tf-rf", 100)])
    made.rows[1].reason = "Did not converge."
    made.rows += [unfinished(name, "skipped", "Signed weights.") for name in ("x", "y")]
    made.rows.append(unfinished("z", "failed", "ZeroDivisionError"))
    return comparison(made)


def test_json_follows_the_contract_strictly(mixed):
    mixed.rows[0].p_baseline, mixed.rows[0].terms = np.float32(0.5), float("nan")
    document = json.loads(mixed.render("json"), parse_constant=pytest.fail)
    assert document["corpora"][0]["classes"] == {"no": 500, "yes": 500}
    assert all(set(CONTRACT.split()) <= row.keys() for row in document["results"])
    first, second, skipped, *_ = document["results"]
    assert (first["features"], first["p_baseline"], first["terms"]) == (None, 0.5, None)
    assert first["metrics"]["accuracy"] == pytest.approx(0.8)
    assert [row["tied_with_best"] for row in (first, second, skipped)] == [False, True, False]
    assert (skipped["status"], skipped["metrics"]["macro-f1"]) == ("skipped", None)


def test_csv_has_a_line_for_each_row_and_a_column_for_each_metric(mixed):
    rows = list(csv.DictReader(io.StringIO(mixed.render("csv"))))
    assert [row["scheme"] for row in rows] == ["tfidf", "tf-rf", "x", "y", "z"]
    assert float(rows[1]["interval_low"]) < 0.9 < float(rows[1]["interval_high"])
    assert float(rows[1]["accuracy"]) == pytest.approx(0.9)


def test_terminal_table(mixed):
    shown = str(mixed)
    assert "1,000 texts, 2 classes; 5 folds; word tokens, all features, linear-svm" in shown
    assert re.search(r"1 +tf-rf +\*90\.00 .*\[1\]\n2 +tfidf +80\.00", shown)
    for note in [
        "[1] Did not converge.",
        "2 skipped (x; y): Signed",
        "1 failed (z)",
        "scores 50.00",
    ]:
        assert note in shown
    assert " ".join(shown.split()).endswith(mixed.verdict)
    assert mixed.best.scheme == "tf-rf" and "<b>90.00</b>" in mixed._repr_html_()


def test_thresholds_show_time_and_tuning_shows_its_commonest_choice():
    settings = {"fit_seconds": 0.25, "tuned": [{"C": 0.1}, {"C": 1.0}, {"C": 1.0}]}
    made = result([({"threshold": at}, 9) for at in (0, 0.05)])
    for row in made.rows:
        vars(row).update(settings)
    shown = str(comparison(made))
    assert re.search(r"0\.05 .* 100 +0\.250 +C=1\n", shown)


def test_a_large_grid_fits_the_terminal_and_shows_every_score():
    made = comparison(
        sweep([f"{'long-' * 5}{at}" for at in range(30)], sizes=range(500, 3000, 500))
    )
    shown = str(made)
    assert max(map(len, shown.splitlines())) <= 80 and len(shown.splitlines()) < 150
    assert all(f"{100 * row.score('accuracy'):.2f}" in shown for row in made.rows)


def test_sizes_by_schemes():
    shown = comparison(sweep(["a", "b"])).render("markdown")
    assert "| features | a | b |" in shown
    assert "| 500 | 90.00 | 89.50 |\n| 2,000 | 92.00 | 91.50 |\n| all | **94.00** |" in shown


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "latex", "html"])
def test_a_grid_where_nothing_ran(format):
    made = result({})
    made.rows.append(unfinished("a", "failed", "Broke"))
    assert "Broke" in comparison(made).render(format)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    names = [*HOSTILE, "[first]", "*star", 'é "q" `--`', *"abcdefghij"]
    tables = comparison(sweep(names, name="".join(HOSTILE))).render("latex")
    many = [({"tokenizer": str(at // 2), "features": 1 + at % 2}, 1) for at in range(240)]
    tables += comparison(result(many, texts=10)).render("latex")
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{tables}\n\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Float too large" not in done.stdout


def test_a_narrow_terminal_gives_up_columns_before_it_breaks_names():
    names = {"classifier": ["multinomial-nb", "linear-svm"], "tokenizer": ["characters-2-5", "w"]}
    axes = [{key: values[at] for key, values in names.items()} for at in (0, 1)]
    made = result([(axes[0] | {"scheme": "sqrt-tf-igm-imp:lam=5"}, 9), (axes[1], 20)])
    shown = str(comparison(made))
    assert "sqrt-tf-igm-imp:lam=5 characters-2-5 multinomial-nb" in shown and " sd " not in shown
