"""Counting imdb's training texts, from a list of strings to the matrix, beside CountVectorizer."""

import gzip
import json
from pathlib import Path

from measuring import best_seconds
from sklearn.feature_extraction.text import CountVectorizer

import tclf

WORDS = {"token_pattern": r"\w+"}
CASES = [
    ("words", "word", WORDS),
    ("word 1-2-grams", "word:ngrams=1-2", WORDS | {"ngram_range": (1, 2)}),
    ("character 2-5-grams", "char", {"analyzer": "char", "ngram_range": (2, 5)}),
]


def run(data: Path) -> list[dict]:
    with gzip.open(data / "imdb" / "train.jsonl.gz") as file:
        texts = [json.loads(line)["text"] for line in file]
    rows = []
    for case, tokenizer, settings in CASES:
        tclf.count_terms(["Compiled before it is timed, as in any run but the first…"], tokenizer)
        ours = best_seconds(tclf.count_terms, texts, tokenizer)
        peer = best_seconds(CountVectorizer(**settings).fit_transform, texts)
        rows.append({"case": case, "tclf s": ours, "peer s": peer, "ratio": peer / ours})
    return rows
