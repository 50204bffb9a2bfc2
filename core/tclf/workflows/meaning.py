"""`--encoder`: adding an encoder's heads to the blend of words that `--auto` found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tclf.base.arrays import Array
from tclf.base.errors import InputError
from tclf.base.registry import Registry
from tclf.corpus.texts import Texts
from tclf.features.encoding import facets_of
from tclf.features.specs import choose_many
from tclf.features.vectors import Vectors
from tclf.features.workers import thread_pool
from tclf.learning.heads import anchor_rows
from tclf.learning.setup import Setup
from tclf.model.calibrating import learn_calibration
from tclf.model.model import Model
from tclf.runtime.judging import Decision
from tclf.runtime.meaning import PROBE, Head, Meaning
from tclf.validation.methods import Scoring, class_names, kernel_ridge
from tclf.validation.runner import Runner
from tclf.workflows.auto import Search, candidate_scores
from tclf.workflows.cascade import Cascade

EXAMPLE_CHARACTERS = 300
_FACET_NAMES = ("whole text", "opening")
_WORD_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def only_encoder(named: Any, registry: Registry) -> Vectors:
    spec, *others = choose_many("encoders", named, registry)
    if others:
        raise InputError("A model has one encoder. To choose, use `tclf compare --encoders`.")
    return Vectors.of(spec)


@dataclass(frozen=True, eq=False)
class MeaningSearch:
    """The heads' scores on the held-out texts of a search, and the cascade learned from them."""

    words: Search
    preparation: Vectors
    vectors: Array
    setups: list[Setup]
    scores: Array
    cascade: Cascade
    examples: Texts | None
    """The training texts, if the model is to show the nearest."""

    @classmethod
    def of(
        cls,
        words: Search,
        preparation: Vectors,
        vectors: Array,
        runner: Runner,
        examples: Texts | None = None,
    ) -> "MeaningSearch":
        blend = words.blend
        setups = _head_setups(preparation, vectors.shape[1], blend.truth.names, runner.jobs)
        held = candidate_scores(Texts([]), {preparation: vectors}, runner, setups, words.splitter)
        scores = np.stack([np.asarray(one.scores) for one in held.values()])
        cascade = Cascade.learn(blend.held_out(), scores, blend.truth, blend.lean_to)
        return cls(words, preparation, vectors, setups, scores, cascade, examples)

    @property
    def helps(self) -> bool:
        return bool(self.cascade.head_shares.any())

    def members(self) -> list[str]:
        """In words, with the most say first, where the encoder is asked."""
        if not self.helps:
            return self.words.members()
        words_say, *says = self.cascade.says
        own = [(say, setup.axes["member"]) for say, setup in zip(says, self.setups, strict=True)]
        return self.words.members(words_say, [(say, name) for say, name in own if say])

    def model(self, threads: int) -> Model:
        words, cascade = self.words.model(threads), self.cascade
        if not self.helps:
            return words
        labels, encoder = self.words.splitter.labels, self.preparation.encoder
        stored = None
        if self.examples is not None:
            rows = anchor_rows(len(labels))
            texts = (text[:EXAMPLE_CHARACTERS] for text in self.examples.take(rows))
            stored = list(zip(texts, labels.take(rows).decode(), strict=True))
        # A draw of the corpus may lack some classes.
        known = [labels.names.index(name) for name in words.classes]
        meaning = Meaning(
            self.preparation.name,
            encoder,
            self._heads(known, threads, keep_first=stored is not None),
            cascade.words_share,
            cascade.bias[known],
            cascade.cut,
            facets_of(encoder, [PROBE])[0],
            stored,
        )
        held_out = cascade(self.words.blend.held_out(), self.scores)
        return replace(
            words,
            meaning=meaning,
            decision=cascade.decision.among(known),
            calibration=learn_calibration(held_out, self.words.blend.truth),
            entries=words.entries + self.preparation.spec.entries,
        )

    def note(self) -> str:
        if not self.helps:
            return "The encoder added nothing on held-out texts, so the model has words alone."
        asked = self.cascade.asks(self.words.blend.held_out()).mean()
        return f"The words are unsure of about {asked:.0%} of texts, and only those are encoded."

    def relearn(self, positions: Array) -> tuple[Scoring, Decision]:
        """Both blends and the cut, from just these held-out texts."""
        if not self.helps:
            return self.words.blend.relearn(positions)
        by_words, _ = self.words.blend.relearn(positions)
        heads, truth = self.scores[:, positions], self.words.blend.truth.take(positions)
        cascade = Cascade.learn(by_words(positions), heads, truth, self.words.blend.lean_to)
        return lambda new: cascade(by_words(new), self.scores[:, new]), cascade.decision

    def _heads(self, classes: list[int], threads: int, keep_first: bool) -> list[Head]:
        """Each with its share in its weights. Examples are found by the first."""

        def fit(number: int) -> Head:
            head = self.setups[number].classifier.fit(self.vectors, self.words.splitter)
            weights = self.cascade.head_shares[number] * head.weights[:, classes]
            return replace(head, weights=np.ascontiguousarray(weights, np.float16))

        shares = enumerate(self.cascade.head_shares)
        wanted = [number for number, share in shares if share or (keep_first and number == 0)]
        with threadpool_limits(1), thread_pool(threads) as pool:
            return list(pool.map(fit, wanted))


def _head_setups(
    preparation: Vectors, facets: int, classes: Sequence[Any], jobs: int
) -> list[Setup]:
    phrases = Texts.of([_WORD_BREAKS.sub(" ", str(name)).strip() for name in classes])
    names = dict(zip(classes, preparation.prepare(phrases, jobs), strict=True))
    methods = {_facet_name(facet): kernel_ridge(facet) for facet in range(facets)}
    methods["class names"] = class_names(names)
    return [
        Setup(method, preparation=preparation, axes={"member": f"{preparation.name}, {part}"})
        for part, method in methods.items()
    ]


def _facet_name(facet: int) -> str:
    return _FACET_NAMES[facet] if facet < len(_FACET_NAMES) else f"facet {facet + 1}"
