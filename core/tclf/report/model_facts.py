"""What a model is, for `tclf info`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tclf.base.registry import DISTRIBUTION
from tclf.model.about import Estimate, Shrinking
from tclf.model.model import Model
from tclf.report.tables import Table

_CLASSES_LISTED = 12


def facts_record(model: Model, file_bytes: int) -> dict[str, Any]:
    return asdict(model.about) | {
        "classes": list(model.classes),
        "multilabel": model.multilabel,
        "columns": model.columns,
        "terms": model.terms,
        "bytes": file_bytes,
        "min_probability": model.decision.min_probability,
        "plugins": _plugins(model),
        "encoder": _encoder(model),
    }


def facts_table(model: Model, file_bytes: int) -> Table:
    rows = [
        [name if number == 0 else "", line]
        for name, lines in _facts(model, file_bytes)
        for number, line in enumerate(lines)
    ]
    return Table(["fact", "value"], rows)


def _facts(model: Model, file_bytes: int) -> Iterator[tuple[str, list[str]]]:
    """Each with its lines. A fact that the model does not record has none."""
    about, names = model.about, sorted(map(str, model.classes))
    listed = ", ".join(names[:_CLASSES_LISTED]) + (", …" if len(names) > _CLASSES_LISTED else "")
    kind = ", several for a text" if model.multilabel else ""
    yield "classes", [f"{len(names):,}{kind}: {listed}"]
    taught = [f"{about.taught:,} more that a teacher labelled"] if about.taught else []
    yield "trained on", [f"{about.texts:,} texts", *taught]
    yield "columns", _settings(model.columns)
    if about.version:
        yield "data fingerprint", [str(about.fingerprint)]
    yield "trained by", [f"tclf {about.version or '0.1.0'}"]
    yield "settings", _settings(about.settings)
    yield "members", [member.strip() for member in about.members]
    yield "plugins", _plugins(model)
    yield "encoder", _settings(_encoder(model) or {})
    if about.estimate:
        yield "held-out estimate", estimate_lines(about.estimate, model.multilabel)
    if least := model.decision.min_probability:
        yield "threshold", [f"no label below a probability of {least:.3f}"]
    if promise := about.promise:
        goal = f"precision of at least {promise.precision:.1%}"
        yield "promise", [f"{goal}, answering about {promise.coverage:.1%} of texts"]
    yield "size", [f"{file_bytes / 1e6:,.3f} MB, {model.terms:,} terms"]
    if about.shrinking:
        yield "shrinking", shrinking_lines(about.shrinking)


def estimate_lines(estimate: Estimate, multilabel: bool) -> list[str]:
    lines = []
    for name in "micro-f1" if multilabel else "accuracy", "macro-f1":
        if name not in estimate.metrics:
            continue
        line = f"{name} {estimate.metrics[name]:.1%}"
        if name in estimate.intervals:
            line += " (95% interval {:.1%} to {:.1%})".format(*estimate.intervals[name])
        lines.append(line)
    return lines


def shrinking_lines(cost: Shrinking) -> list[str]:
    return [
        f"from {cost.bytes_before / 1e6:,.1f} MB and {cost.terms_before:,} terms",
        f"on {cost.texts:,} held-out texts, that changed {1 - cost.agreement:.2%} of answers, "
        f"and {cost.metric} by {100 * cost.change:+.2f} points",
    ]


def _settings(values: dict[str, Any]) -> list[str]:
    def spelled(value: Any) -> str:
        if not isinstance(value, list | tuple):
            return str(value)
        return ",".join(map(str, value)) if len(value) < _CLASSES_LISTED else f"({len(value):,})"

    return [f"{name}: {spelled(value)}" for name, value in values.items()]


def _encoder(model: Model) -> dict[str, Any] | None:
    if not (meaning := model.meaning):
        return None
    stated = {key: v for key, v in meaning.encoder.get_params().items() if v is not None}
    return {"name": meaning.name, **stated, "examples": len(meaning.examples or ())}


def _plugins(model: Model) -> list[str]:
    """Other authors' plugins, without which the model does not open."""
    providers = {entry.provider for entry in model.entries if entry.provider.name != DISTRIBUTION}
    return sorted({f"{provider.name} {provider.version}".strip() for provider in providers})
