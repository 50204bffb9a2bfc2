"""Reading results.json. docs/reports.md describes the format, which later releases must read."""

import json
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.corpus.stream import read_text

FORMAT_VERSION = 2
SPLIT_FACTS = ("protocol", "splits", "repeats", "can_repeat", "test_share", "train_texts")
"""What a corpus's record says of its splits."""


def read_results(path: Path) -> dict[str, Any]:
    """The file's content, in today's version. No code is loaded or run."""
    text = read_text(path)
    try:
        content = dict(json.loads(text))
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"A newer tclf wrote {path}; upgrade to open it.")
        return _from_version_1(content) if content["format_version"] == 1 else content
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a results.json that tclf wrote.") from None


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    settings = content["settings"]
    settings["average"] = "folds"
    for corpus in content["corpora"]:
        own = [row for row in content["results"] if row["corpus"] == corpus["name"]]
        splits = max(len(row["fold_scores"].get("accuracy", [None])) for row in own)
        repeats = settings["repeats"]
        if "test" in corpus:
            protocol = f"tested on {corpus['test']['documents']:,} more"
            test_share = corpus["test"]["documents"] / corpus["documents"]
        elif settings["holdout"]:
            protocol = f"{100 * settings['holdout']:g}% held out"
            test_share = settings["holdout"] / (1 - settings["holdout"])
        else:
            protocol = f"{splits // repeats} folds"
            test_share = 1 / max(splits // repeats - 1, 1)
        is_fixed = "test" in corpus or settings["fold_column"] or not settings["shuffle"]
        corpus["protocol"] = f"{protocol}, {repeats} times" if repeats > 1 else protocol
        corpus["test_share"] = test_share
        drawn_from = corpus["documents"] + corpus.get("test", {}).get("documents", 0)
        corpus["train_texts"] = round(drawn_from / (1 + test_share))
        corpus |= {"splits": splits, "repeats": repeats, "can_repeat": not is_fixed}
    return content | {"code": {}, "studies": {}}
