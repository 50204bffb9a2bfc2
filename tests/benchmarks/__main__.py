"""Prints the tables of docs/performance.md. Run it with nothing else on the machine."""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from inspect import signature
from pathlib import Path

from corpora import gather
from measuring import PEERS, TCLF, process

# A part is a function that returns its table as a list of dicts. It gets what it names among
# `data` (the folder of corpora), `scratch` (an empty folder) and `first` (--first, or None).
PARTS = {
    "grid": "grid.run",
    "grid-usual": "grid.usual",
    "all-schemes": "commands.all_schemes",
    "new-schemes": "papers.new_schemes",
    "tutorial": "papers.tutorial",
    "tuning": "commands.tuning",
    "start-up": "commands.start_up",
    "counting": "counting.run",
    "reading": "reading.run",
    "formats": "reading.formats",
    "models": "models.run",
    "predict": "predicting.run",
    "serve": "serving.run",
    "growth": "growth.texts",
    "growth-classes": "growth.classes",
    "corners": "corners.run",
    "auto": "models.auto",
    "accuracy": "models.other_accuracies",
    "size": "shipping.sizes",
    "fasttext-size": "shipping.quantised_fasttext",
    "export": "shipping.export",
    "copies": "copying.dressed",
    "copies-corpora": "copying.estimates",
    "copies-cost": "copying.cost",
    "audit-suspects": "auditing.suspects",
    "audit-labelling": "auditing.labelling",
    "audit-time": "auditing.times",
    "encoder-predict": "encoders.prediction",
    "encoder-train": "encoders.training",
    "encoder-few": "encoders.few_labels",
    "encoder-all": "encoders.all_labels",
    "encoder-languages": "encoders.other_languages",
    "significance": "significance.run",
    "significance-draws": "significance.on_real_texts",
    "significance-corpora": "significance.across_corpora",
    "promise": "promise.plain",
    "promise-auto": "promise.auto",
}


def shown(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def markdown(rows):
    columns = list(dict.fromkeys(key for row in rows for key in row))
    rule = ["---"] + ["---:"] * (len(columns) - 1)
    cells = [[shown(row.get(column, "")) for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [columns, rule, *cells])


def run_part(part, **offered):
    module, name = PARTS[part].split(".")
    function = getattr(import_module(module), name)
    with tempfile.TemporaryDirectory() as scratch:
        offered["scratch"] = Path(scratch)
        wanted = signature(function).parameters
        return function(**{key: value for key, value in offered.items() if key in wanted})


def warm_up(bytecode):
    """Compile kernels and bytecode before anything is timed, as in any run but the first."""
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # Installed packages may then have none.
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
    process(*TCLF, "compare", "--classifiers", "linear-svm,logistic,multinomial-nb")
    process(*PEERS, "--help")


def main():
    parser = argparse.ArgumentParser(prog="python tests/benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("TCLF_DATA"),
        help="a folder of corpora (default: TCLF_DATA); those that it lacks are left out",
    )
    parser.add_argument("--fetch", action="store_true", help="download the named corpora")
    parser.add_argument("--first", type=Path, help="the tclf command of release 0.1.0, to race")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as bytecode:
        warm_up(bytecode)
        data = gather(arguments.data, Path(folder), arguments.fetch)
        for part in arguments.only:
            try:
                rows = run_part(part, data=data, first=arguments.first)
            except FileNotFoundError as error:
                print(f"Left out {part}, for want of {error.filename}.", file=sys.stderr)
            else:
                print(f"## {part}\n\n{markdown(rows)}\n", flush=True)


main()
