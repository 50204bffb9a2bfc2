"""The corpora that the benchmarks run on: NAME/all.jsonl.gz, or train and test files likewise."""

import errno
import gzip
import json
import sys

import tclf
from tclf.corpus import named


def gather(given, folder, fetch):
    """Fill `folder` with links to the given corpora, and with the named ones that they lack."""
    for path in given.iterdir() if given else []:
        (folder / path.name).symlink_to(path.resolve())
    for name in named.CORPORA:
        if not (folder / name).exists() and (fetch or named.location(name).is_file()):
            corpus = tclf.read(name)
            (folder / name).mkdir()
            with gzip.open(folder / name / "all.jsonl.gz", "wt", encoding="utf-8") as file:
                for text, label in zip(corpus.texts, corpus.labels.decode(), strict=True):
                    print(json.dumps({"text": text, "label": label}), file=file)
    return folder


def at_hand(data, names):
    """Those of `names`, such as "mr" or "r8/train", whose corpus is there. One at least must be."""
    found = [name for name in names if (data / name.split("/")[0]).exists()]
    missing = ", ".join(name for name in names if name not in found)
    if not found:
        raise FileNotFoundError(errno.ENOENT, "no such corpus", missing)
    if missing:
        print(f"Left out for want of the corpus: {missing}.", file=sys.stderr)
    return found
