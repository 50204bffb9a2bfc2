"""What a comparison shows, in plain words."""

from collections.abc import Sequence

from tclf.validation.significance import ALPHA
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Ranking, Results, Row, baseline_rows, varying

_WITHIN_REACH = 0.25
"""Repeating folds narrows a gap's error by about a fifth, which cannot settle a larger p."""
_ENOUGH_REPEATS = 20
_LOPSIDED = 2
"""Test texts for each training text, above which the draw of those limits a comparison."""


def overall_verdict(comparison: Results, format: str = "table") -> str:
    """What the data shows and, except in LaTeX, which is for a paper, what to run next."""
    if comparison.ranking:
        return _worded(*_judge_ranking(comparison.ranking, comparison.experiment), format)
    if len(comparison.corpora) == 1:
        return corpus_verdict(comparison.corpora[0], comparison.experiment, format)
    all_findings, all_advice = [], []
    for result in comparison.corpora:
        findings, advice = _judge_corpus(result, comparison.experiment)
        all_findings.append(f"On {result.name}: {findings}")
        if advice:
            all_advice.append(f"On {result.name}: {advice}")
    return _worded(" ".join(all_findings), " ".join(all_advice), format)


def corpus_verdict(result: CorpusResult, experiment: Experiment, format: str = "table") -> str:
    return _worded(*_judge_corpus(result, experiment), format)


def _worded(findings: str, advice: str, format: str) -> str:
    return f"{findings} {advice}" if advice and format != "latex" else findings


def _judge_corpus(result: CorpusResult, experiment: Experiment) -> tuple[str, str]:
    """Findings and advice. Of a learning curve, the rows with most training texts are judged."""
    metric = experiment.metric
    if not (by_size := result.by_train_size(metric)):
        return "Nothing ran, so there is no verdict.", ""
    *_, ranked = by_size.values()
    leader, others = ranked[0], ranked[1:]
    axes = [axis for axis in varying(result.rows) if axis != "train_size"]
    name, score = row_name(leader, axes), f"{100 * leader.score(metric):.2f} {metric}"
    if len(by_size) > 1:
        name = f"With {leader.describe(['train_size'])}, {name}"
    advice = ""
    if not others:
        findings = [f"{name} scores {score}."]
    elif all(row.fold_scores[metric] == leader.fold_scores[metric] for row in others):
        findings = [f"All {len(ranked):,} score the same: {score}."]
    else:
        baseline = next(iter(baseline_rows(ranked, experiment)), leader)
        tied = [row for row in others if row.tied_with_best]
        clauses = [f"{name} leads with {score}", _ties(len(tied), len(others))]
        # A test against a chosen baseline alone may show what the test of all pairs cannot.
        is_settled = bool(experiment.baseline) and _is_significant(leader.p_baseline)
        if baseline is not leader and not (baseline in tied and is_settled):
            clauses.append(_lead_over(baseline, leader, metric, axes, result))
        findings = ["; ".join(clauses) + "."]
        if experiment.baseline and any(row.p_baseline is not None for row in ranked):
            rivals = [
                (row.p_baseline, row.score(metric) > baseline.score(metric)) for row in ranked
            ]
            findings.append(_against_baseline(row_name(baseline, axes), rivals))
        findings += _limits_of_one_split(result)
        if baseline in tied and not is_settled:
            advice = _advice(result, baseline, "those two")
        elif len(tied) == len(others) and not is_settled:
            advice = _advice(result, others[-1], "them")
    if leader.interval and leader.interval[0] <= result.majority[metric]:
        findings.append("Nothing is clearly better than always answering with the largest class.")
    findings += _worth_of_more_labels(result, leader, metric)
    return " ".join(findings), advice


def row_name(row: Row, fields: list[str]) -> str:
    """As in "tf-rf (500 features, logistic)"."""
    rest = row.describe(name for name in fields if name != "scheme")
    return f"{row.scheme} ({rest})" if rest else row.scheme


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def p_clause(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_text(p_value)}"


def points(gap: float) -> str:
    size = 100 * abs(gap)
    return f"{size:.1f} points" if size >= 0.1 else f"{size:.2f} points"


def more_labels_help(curve: Sequence[Row], metric: str) -> bool:
    """Whether a learning curve still rose in its last step."""
    *_, fewer, most = curve
    return most.score(metric) > fewer.score(metric) and _is_significant(most.p_more_texts)


def _is_significant(p_value: float | None) -> bool:
    return p_value is not None and p_value <= ALPHA


def _ties(tied: int, others: int) -> str:
    if tied == 0:
        return "nothing is tied with it"
    if tied == others:
        few = {1: "the other is", 2: "both others are"}
        return f"{few.get(tied, f'all {tied:,} others are')} tied with it"
    return "1 other is tied with it" if tied == 1 else f"{tied:,} others are tied with it"


def _lead_over(
    baseline: Row, leader: Row, metric: str, axes: list[str], result: CorpusResult
) -> str:
    gap, name = points(leader.score(metric) - baseline.score(metric)), row_name(baseline, axes)
    if baseline.tied_with_best:
        return f"its lead of {gap} over {name} could be chance"
    beats = "its fitted model beats that of" if result.splits == 1 else "it beats"
    return f"{beats} {name} by {gap}, {p_clause(baseline.p_value or 0)}"


def _against_baseline(name: str, rivals: Sequence[tuple[float | None, bool]]) -> str:
    """Each rival has its p-value, which the baseline itself lacks, and whether it is ahead."""
    tested = sum(p_value is not None for p_value, _ in rivals)
    ahead = [is_ahead for p_value, is_ahead in rivals if _is_significant(p_value)]
    return (
        f"Tested against {name} alone, with Holm's correction: {ahead.count(True):,} better, "
        f"{ahead.count(False):,} worse, {tested - len(ahead):,} not told apart."
    )


def _limits_of_one_split(result: CorpusResult) -> list[str]:
    if result.splits > 1:
        return []
    sentences = ["One split compares these fitted models, not the schemes in general."]
    if result.test_share > _LOPSIDED:
        sentences.append(
            "With so few training texts, even a wide gap may come from which of them were drawn."
        )
    return sentences


def _advice(result: CorpusResult, rival: Row, whom: str) -> str:
    """Repeats are advised only where they bring new test texts or training sets, or are close."""
    remedy = "that takes more texts"
    if result.can_repeat and result.splits == result.repeats:
        held_out = result.test_share / (1 + result.test_share)
        wanted = min(round(2 / min(held_out, 1 - held_out)), _ENOUGH_REPEATS)
        if result.repeats < wanted:
            remedy = f"try --repeats {wanted}, which trains and tests on other texts"
    elif result.can_repeat and result.repeats == 1 and (rival.p_value or 1) < _WITHIN_REACH:
        remedy = "it is close, so try --repeats 5"
    elif result.splits == 1 and result.test_share > _LOPSIDED:
        remedy = "that takes more training texts"
    return f"There is too little data to tell {whom} apart: {remedy}."


def _worth_of_more_labels(result: CorpusResult, leader: Row, metric: str) -> list[str]:
    if leader.p_more_texts is None:
        return []
    curve = next(curve for curve in result.curves(metric) if leader in curve)
    fewer = curve[-2]
    gain = leader.score(metric) - fewer.score(metric)
    step = (
        f"from {fewer.describe(['train_size'])} to {leader.describe(['train_size'])}, "
        f"its score {'rose' if gain >= 0 else 'fell'} by {points(gain)}"
    )
    if more_labels_help(curve, metric):
        return [f"More labels are likely to help: {step}, {p_clause(leader.p_more_texts)}."]
    return [
        f"There is no sign that more labels would help: {step}, {p_clause(leader.p_more_texts)}."
    ]


def _judge_ranking(ranking: Ranking, experiment: Experiment) -> tuple[str, str]:
    leader, others, reference = ranking.standings[0], ranking.standings[1:], ranking.reference
    axes = varying([standing.rows[0] for standing in ranking.standings])
    corpora, tied = len(leader.rows), sum(standing.tied_with_best for standing in others)
    name, against = row_name(leader.rows[0], axes), row_name(reference.rows[0], axes)
    clauses = [f"Over {corpora} corpora, {name} has the best mean rank, {leader.mean_rank:.2f}"]
    clauses.append(f"by Nemenyi's test, {_ties(tied, len(others))}")
    if reference is not leader:
        clauses.append(f"it scores above {against} on {leader.outcomes[0]} of the corpora")
    findings = ["; ".join(clauses) + "."]
    if ranking.friedman is not None:
        findings.append(f"Friedman's test that all are equal gives {p_clause(ranking.friedman)}.")
    advice = ""
    if corpora < ranking.corpora_needed:
        advice = (
            f"Wilcoxon's test needs at least {ranking.corpora_needed} corpora to find the best "
            f"of {len(others) + 1:,} entries."
        )
    else:
        beaten = sum(_is_significant(standing.p_value) for standing in others)
        findings.append(f"By Wilcoxon's test, corrected for all pairs, it beats {beaten:,}.")
    rivals = [(one.p_baseline, one.outcomes[0] > one.outcomes[2]) for one in ranking.standings]
    if experiment.baseline and any(_is_significant(p_value) for p_value, _ in rivals):
        findings.append(_against_baseline(against, rivals))
    return " ".join(findings), advice
