"""Predictions for a stream of texts, written a batch at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any, TextIO

import numpy as np

from tclf.base.escaping import printable, shorten
from tclf.corpus.table import Column, cell_texts
from tclf.corpus.texts import Texts
from tclf.model.model import Model
from tclf.report.tables import Table, csv_field, render
from tclf.runtime.judging import Judgement

Batches = Iterable[tuple[Texts, list[Column]]]
Columns = dict[str, list[Any]]
_DIGITS = 6


@dataclass(frozen=True)
class Answers:
    """One row for each text: its kept columns, its label and probability, and the runners-up."""

    model: Model
    keep: list[str]
    top_k: int | None = None
    min_probability: float | None = None
    jobs: int | None = None

    def write(self, batches: Batches, format: str, file: TextIO) -> None:
        parts = self._parts(batches, with_text=format == "table")
        # The input is opened first, so that an error in it leaves no half-begun output.
        parts = chain(list(islice(parts, 1)), parts)
        pieces = self._json(parts) if format == "json" else self._tables(parts, format)
        for piece in pieces:
            file.write(printable(piece) if file.isatty() else piece)
            file.flush()

    @property
    def _ranks(self) -> range:
        return range(1, min(self.top_k or 0, len(self.model.classes)) + 1)

    @property
    def _kept_names(self) -> list[str]:
        """A kept column such as `label` must not hide the answer."""
        ours = "label", "probability", "top"
        return [f"input_{n}" if n.rstrip("_0123456789") in ours else n for n in self.keep]

    def _parts(self, batches: Batches, with_text: bool) -> Iterator[tuple[Columns, Judgement]]:
        for texts, kept in batches:
            if not len(texts):
                continue
            cells = (cell_texts(column.values) for column in kept)
            columns = dict(zip(self._kept_names, cells, strict=True))
            if with_text:
                columns.setdefault("text", [shorten(text, 40) for text in texts])
            start = 0
            for scores in self.model.judge_in_parts(texts, self.jobs):
                rows, start = slice(start, start + len(scores)), start + len(scores)
                yield {name: values[rows] for name, values in columns.items()}, scores

    def _columns(self, scores: Judgement, names: list[Any]) -> Columns:
        """Classes are spelled as in `names`, whose last item stands for no answer."""
        spelled = np.array(names, object)
        rows, chosen, sure = scores.choose(self.min_probability)
        columns = {
            "label": spelled[chosen].tolist(),
            "probability": sure.round(_DIGITS).tolist(),
        }
        if self.model.multilabel:
            ends = list(pairwise(rows.searchsorted(np.arange(len(scores) + 1)).tolist()))
            columns = {key: [flat[a:b] for a, b in ends] for key, flat in columns.items()}
        if self.top_k:
            best, their = scores.top(self.top_k)
            their = their.round(_DIGITS)
            for rank in self._ranks:
                columns[f"label_{rank}"] = spelled[best[:, rank - 1]].tolist()
                columns[f"probability_{rank}"] = their[:, rank - 1].tolist()
        return columns

    def _json(self, parts: Iterable[tuple[Columns, Judgement]]) -> Iterator[str]:
        """A list with one record a line."""
        names, opening = [*map(json.dumps, self.model.classes), "null"], "[\n"
        pair = '"label": %s, "probability": %s'
        keys = [json.dumps(name).replace("%", "%%") + ": %s" for name in self._kept_names]
        top = ['"top": [' + ", ".join("{" + pair + "}" for _ in self._ranks) + "]"]
        record = "{" + ", ".join([*keys, pair, *(top if self.top_k else [])]) + "}"
        for kept, scores in parts:
            columns = self._columns(scores, names)
            if self.model.multilabel:
                columns["label"] = [f"[{', '.join(labels)}]" for labels in columns["label"]]
            cells = [*(map(json.dumps, values) for values in kept.values()), *columns.values()]
            yield opening + ",\n".join(map(record.__mod__, zip(*cells, strict=True)))
            opening = ",\n"
        yield "[]\n" if opening == "[\n" else "\n]\n"

    def _tables(self, parts: Iterable[tuple[Columns, Judgement]], format: str) -> Iterator[str]:
        ranked = [f"{key}_{rank}" for rank in self._ranks for key in ("label", "probability")]
        answers, first = ["label", "probability", *ranked], True
        if format == "csv":
            yield ",".join(map(csv_field, [*self._kept_names, *answers])) + "\n"
        ready = format == "csv" and not self.model.multilabel
        names = [*map(csv_field if ready else str, self.model.classes), ""]
        for kept, scores in parts:
            columns = self._columns(scores, names)
            if self.model.multilabel:
                columns["label"] = list(map("|".join, columns["label"]))
                figure = str if format == "csv" else "{:.4f}".format
                columns["probability"] = ["|".join(map(figure, p)) for p in columns["probability"]]
            if format == "csv":
                cells = [map(csv_field, values) for values in kept.values()]
                cells += [map(str if ready else csv_field, values) for values in columns.values()]
                yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"
                continue
            rows = list(map(list, zip(*kept.values(), *columns.values(), strict=True)))
            text = render(Table([*kept, *answers], rows), format) + "\n"
            yield text if first or format == "latex" else text.partition("--")[2].partition("\n")[2]
            first = False
