"""What a comparison shows, in plain words."""

from math import ceil, log2
from typing import TYPE_CHECKING

from tclf.validation.significance import ALPHA
from tclf.workflows.experiment import Experiment
from tclf.workflows.results import CorpusResult, Results, Row, baseline_among, varying

if TYPE_CHECKING:
    from tclf.validation.ranks import Ranking


def overall_verdict(comparison: Results) -> str:
    if comparison.ranking:
        return _ranking_verdict(comparison.ranking)
    verdicts = [corpus_verdict(result, comparison.experiment) for result in comparison.corpora]
    if len(verdicts) == 1:
        return verdicts[0]
    pairs = zip(comparison.corpora, verdicts, strict=True)
    return " ".join(f"On {result.name}: {verdict}" for result, verdict in pairs)


def corpus_verdict(result: CorpusResult, experiment: Experiment) -> str:
    metric = experiment.metric
    if not (ranked := result.ranked(metric)):
        return "Nothing ran, so there is no verdict."
    leader, others, fields = ranked[0], ranked[1:], varying(result.rows)
    name, score = row_name(leader, fields), f"{100 * leader.score(metric):.2f} {metric}"
    tied = sum(bool(row.tied_with_best) for row in others)
    if not others:
        sentences = [f"{name} scores {score}."]
    elif all(row.fold_scores[metric] == leader.fold_scores[metric] for row in others):
        sentences = [f"All {len(ranked):,} score the same: {score}."]
    else:
        clauses = [f"{name} leads with {score}", _ties(tied, len(others))]
        baseline = baseline_among(ranked, experiment) or leader
        if baseline is not leader:
            clauses.append(_against(baseline, leader, metric, fields))
        sentences = ["; ".join(clauses) + "."]
        if tied == len(others) or (baseline is not leader and baseline.tied_with_best):
            whom = "them" if tied == len(others) else "those two"
            repeatable = result.can_repeat and result.repeats == 1
            remedy = "try --repeats 5, or more texts" if repeatable else "that takes more texts"
            sentences.append(f"There is too little data to tell {whom} apart: {remedy}.")
    if leader.interval and leader.interval[0] <= result.majority[metric]:
        sentences.append("Nothing is clearly better than always answering with the largest class.")
    return " ".join(sentences)


def row_name(row: Row, fields: list[str]) -> str:
    """As in "tf-rf (500 features, logistic)"."""
    rest = row.describe(name for name in fields if name != "scheme")
    return f"{row.scheme} ({rest})" if rest else row.scheme


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def p_clause(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_text(p_value)}"


def _ties(tied: int, others: int) -> str:
    if tied == 0:
        return "nothing is tied with it"
    if tied == others:
        return "the other is tied with it" if tied == 1 else f"all {tied:,} others are tied with it"
    return "1 other is tied with it" if tied == 1 else f"{tied:,} others are tied with it"


def _against(baseline: Row, leader: Row, metric: str, fields: list[str]) -> str:
    points = 100 * (leader.score(metric) - baseline.score(metric))
    gap, name = f"{points:.{1 if points >= 0.1 else 2}f} points", row_name(baseline, fields)
    familiar = ""
    if baseline.p_corrected_t is not None:
        familiar = f" (Nadeau and Bengio's t-test: {p_clause(baseline.p_corrected_t)})"
    if baseline.tied_with_best:
        return f"its lead of {gap} over {name} could be chance{familiar}"
    return f"it beats {name} by {gap}, {p_clause(baseline.p_value or 0)}{familiar}"


def _ranking_verdict(ranking: "Ranking") -> str:
    leader, others, reference = ranking.standings[0], ranking.standings[1:], ranking.reference
    fields = varying([standing.rows[0] for standing in ranking.standings])
    corpora, tied = len(leader.rows), sum(standing.tied_with_best for standing in others)
    name = row_name(leader.rows[0], fields)
    clauses = [f"Over {corpora} corpora, {name} has the best mean rank, {leader.mean_rank:.2f}"]
    clauses.append(f"by Nemenyi's test, {_ties(tied, len(others))}")
    if reference is not leader:
        against = row_name(reference.rows[0], fields)
        clauses.append(f"it scores above {against} on {leader.outcomes[0]} of the corpora")
    sentences = ["; ".join(clauses) + "."]
    if ranking.friedman is not None:
        sentences.append(f"Friedman's test that all are equal gives {p_clause(ranking.friedman)}.")
    # Even a clean sweep has a p-value of 2 / 2^corpora, before Holm's correction.
    if corpora < (needed := ceil(log2(2 * len(others) / ALPHA))):
        sentences.append(
            f"Wilcoxon's test needs at least {needed} corpora to tell "
            f"{len(others) + 1:,} entries apart."
        )
    else:
        beaten = sum(standing.p_value <= ALPHA for standing in others)
        sentences.append(f"By Wilcoxon's test with Holm's correction, it beats {beaten:,}.")
    return " ".join(sentences)
