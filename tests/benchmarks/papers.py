"""What a researcher waits for: every scheme, and the tutorial."""

import os
import runpy
from contextlib import chdir
from pathlib import Path

from corpora import at_hand
from measuring import TCLF, best_process, process

from tclf.base.registry import installed


def new_schemes(data):
    """`--schemes all`, with and without the one that is learned."""
    formulas = ",".join(name for name in installed().entries["weightings"] if name != "ltw")
    rows = []
    for name in at_hand(data, ["mr/all", "20ng/train", "banking77/train"]):
        command = *TCLF, "compare", data / f"{name}.jsonl.gz", "--schemes"
        every, rest = (best_process(*command, one, budget=10).seconds for one in ("all", formulas))
        rows.append(
            {"corpus": name, "all, s": every, "without ltw, s": rest, "ratio": every / rest}
        )
    return rows


def tutorial(scratch):
    """With no vectors in the cache. It needs the named corpora, the encoders and pdflatex."""
    page = runpy.run_path(Path(__file__).parents[1] / "tutorial.py")
    for name, source in page["FILES"].items():
        (scratch / name).write_text(source)
    with chdir(scratch):
        compared = process(*TCLF, *page["COMPARE"], env=os.environ | {"TCLF_CACHE": str(scratch)})
        with chdir("paper"):
            typeset = process(*page["PDFLATEX"])
    return [{"compare, s": compared.seconds, "pdflatex, s": typeset.seconds}]
