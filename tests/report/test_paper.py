"""A paper's tables and figures, from comparisons whose scores are known."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import tclf
from report.handmade import HOSTILE, comparison, result, sweep, unfinished
from tclf.report import layout, plots, trends
from tclf.report.entrants import cost_table, entrants_of
from tclf.report.factors import Factor


def on_two_corpora(errors, **settings):
    """The second corpus has 10 more errors in each row."""
    errors = list(errors.items()) if isinstance(errors, dict) else errors
    more = [(axes, count + 10) for axes, count in errors]
    return comparison(result(errors, "one"), result(more, "two"), **settings)


def without_terms(row, name):
    return replace(row, axes={"scheme": name})


def curve():
    errors = {"a": (300, 200, 100), "b": (300, 150, 150)}
    return [
        ({"scheme": name, "train_size": size}, count)
        for name, counts in errors.items()
        for size, count in zip((50, 200, None), counts, strict=True)
    ]


def ablation():
    """Local factors differ by 2 points, and the parameter by 4."""
    return [
        ({"scheme": f"mine:lam={lam}", "local": local}, 100 + 10 * (lam - 1) + extra)
        for lam in (1, 5)
        for local, extra in (("log", 0), ("tf", 20))
    ]


def drawn(axes):
    return [(list(line.get_xdata()), list(line.get_ydata())) for line in axes.lines]


def test_the_main_table_has_both_f1s_and_marks_against_the_baseline():
    made = on_two_corpora({"tfidf": 200, "mine": 100, "poor": 300, "same": 200}, metric="macro-f1")
    assert made.render("markdown").splitlines()[2:8] == [
        "| method | one macro | one micro | two macro | two micro | mean macro | mean micro |",
        "| --- | ---: | ---: | ---: | ---: | ---: | ---: |",
        "| tfidf | 80.00 | 80.00 | 79.00 | 79.00 | 79.50 | 79.50 |",
        "| mine | **90.00**↑ | **90.00** | **89.00**↑ | **89.00** | **89.50** | **89.50** |",
        "| poor | 70.00↓ | 70.00 | 69.00↓ | 69.00 | 69.50 | 69.50 |",
        "| same | 80.00 | 80.00 | 79.00 | 79.00 | 79.50 | 79.50 |",
    ]
    first = made.render("latex").partition(r"\end{table}")[0]
    for part in r"\caption{Macro-F1 and micro-F1", r"\label{tab:main}", r"\multicolumn{2}{c}{two}":
        assert part in first
    assert r"mine & \textbf{90.00}\rlap{$^\uparrow$}" in first


def test_a_method_that_missed_a_corpus_has_no_mean():
    first, second = result({"a": 10, "b": 20}, "one"), result({"a": 10}, "two")
    second.rows.append(replace(unfinished("b", "failed", "Broke"), corpus="two"))
    shown = comparison(first, second).render("markdown")
    assert re.search(r"\| b \| 98\.00 .*( - \|){6}\n", shown) and "(b on two): Broke" in shown


def test_latex_holds_no_advice():
    made = result({"a": 10, "b": 11}, texts=100)
    made.rows[0].reason = "the solver did not converge; lower C, or normalise the weights"
    made.rows.append(unfinished("c", "skipped", "too many texts; use linear-svm"))
    shown = comparison(made)
    for advice in "lower C", "use linear-svm", "too little data":
        assert advice in shown.render("markdown") and advice not in shown.render("latex")
    assert "did not converge" in shown.render("latex")


def test_a_named_baseline_gets_a_column():
    shown = str(comparison(result({"mine": 100, "other": 200}), baseline="mine"))
    assert "p vs mine" in shown and re.search(r"other .* <0\.001\n", shown)


def test_an_ablation_has_a_column_for_each_factor_and_the_effect_of_each():
    made = on_two_corpora({"tfidf": 200, "mine": 100})
    made.studies = {"parts": on_two_corpora(ablation())}
    main, _, study = made.render("markdown").partition("**Parts: ")
    assert "lam" not in main
    assert "| lam | local | one | two | mean | change |" in study
    assert "| 5 | tf | 84.00 | 83.00 | 83.50 | -6.00 |" in study
    assert (
        "| lam | 1 | 89.00 | 88.00 | 88.50 |  |\n|  | 5 | 85.00 | 84.00 | 84.50 | -4.00 |" in study
    )
    assert "|  | tf | 86.00 | 85.00 | 85.50 | -2.00 |" in study


def test_effects_need_every_combination():
    assert "at each level" not in on_two_corpora(ablation()[:3]).render("markdown")


def test_an_inline_setting_stands_beside_the_default():
    shown = comparison(result({"mine": 100, "mine:norm=l1": 150, "x": 9})).render("markdown")
    assert (
        "| norm | data | change |" in shown
        and "| default | 90.00 |  |\n| l1 | 85.00 | -5.00" in shown
    )


def test_score_against_a_parameter():
    made = comparison(result({"mine:lam=9": 300, "mine:lam=1": 100, "mine:lam=3": 200, "tf": 250}))
    figure = trends.parameter_sweep(made, entrants_of(made), Factor("scheme", "lam"))
    assert drawn(figure.axes[0]) == [([1, 3, 9], [90, 80, 70]), ([0, 1], [75, 75])]


def test_learning_curves_say_whether_more_labels_would_help():
    made = comparison(result(curve()))
    shown = made.render("markdown")
    assert re.search(r"\| a \| 70\.0±\S+ \| 80\.0±\S+ \| 90\.0±\S+ \| &lt;0\.001 \| yes \|", shown)
    assert re.search(r"\| b \| 70\.0±.* \| no sign \|", shown)
    assert len(re.findall(r"\| 1 \| [ab] \| (?:50|200|all) \| \*\*", shown)) == 3
    axes = trends.learning_curves(made).axes[0]
    assert drawn(axes)[0] == ([50, 200, 800], [70, 80, 90]) and len(axes.collections) == 2


def test_costs_leave_out_rows_without_times_and_join_the_frontier():
    made = on_two_corpora({"cheap": 300, "dear": 100, "wasteful": 200, "outside": 50})
    for corpus, scale in zip(made.corpora, (1, 3), strict=True):
        for row, seconds in zip(corpus.rows, (0.01, 0.1, 1), strict=False):
            row.fit_seconds = scale * seconds
    table = cost_table(made)
    assert [(row[0], row[3].text) for row in table.rows] == [
        ("cheap", "20.0"),
        ("dear", "200"),
        ("wasteful", "2,000"),
    ]
    costs, scores = drawn(trends.score_against_cost(made, entrants_of(made)[:3]).axes[0])[0]
    assert costs == pytest.approx([0.02, 0.2]) and scores == pytest.approx([69.5, 89.5])


def test_a_row_without_terms_stays_out_of_sweeps_but_in_sight(monkeypatch):
    monkeypatch.setattr(layout, "_LONGEST_LIST", 3)
    monkeypatch.setattr(layout, "_LEADERS_LISTED", 1)
    swept = sweep(["a", "b"])
    swept.rows.append(without_terms(result({"x": 400}).rows[0], "minilm"))
    made = comparison(swept)
    assert "| features | a | b |\n" in made.render("markdown")
    assert re.search(r"\n7 +minilm +60\.00 +\S+ +\S+\n", str(made))
    assert ([0, 1], [60, 60]) in drawn(plots.cut_sweep(swept, made.experiment, "features").axes[0])


def test_names_of_studies_are_safe_and_distinct():
    made = comparison(result({"a": 1}))
    made.studies = dict.fromkeys(["../Few labels", "x-1"], made)
    assert list(layout.study_slugs(made).values()) == ["study-few_labels", "study-x_1"]
    made.studies = dict.fromkeys(["a b", "A-B", "中"], made)
    assert list(layout.study_slugs(made).values()) == ["study-1", "study-2", "study-3"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_document_compiles_with_any_names_and_from_a_results_file(tmp_path):
    errors = {name: 10 * at for at, name in enumerate([*HOSTILE, "中文", "λ ą « é ß 🙂", "a:b"])}
    made = comparison(result(errors, "données 中", texts=100), result(errors, "$_", texts=100))
    made.studies = {"%中": comparison(result(ablation()[::2]))}
    for part in made, *made.studies.values():
        part.rerun = {"metric": "accuracy"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tclf.report.figures.draw", lambda results: [])
        made.save(tmp_path / "first")
    tclf.load_results(tmp_path / "first").save(tmp_path)
    assert (tmp_path / "study-1-parameter-lam.pdf").exists()
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
