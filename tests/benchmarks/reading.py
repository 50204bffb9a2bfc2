"""Reading a large CSV file beside a bare pyarrow.csv, and each format beside an earlier release."""

import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

MB = 1 << 20
READERS = {
    "pyarrow.csv": ("from pyarrow.csv import read_csv as read", "read(path).num_rows"),
    "tclf": ("import pyarrow.csv; from tclf import read", "len(read(path))"),
}
# A process of its own gives each reader its own peak. Imports are not timed on either side.
PROGRAM = """
import json, re, sys, time
{}
path, start = sys.argv[1], time.perf_counter()
rows = {}
seconds = time.perf_counter() - start
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps(dict(rows=rows, seconds=seconds, peak_mb=int(peak) / 1024)))
"""


def write_csv(path: Path, megabytes: int) -> None:
    """Texts of 20 to 60 words with commas, quotes and accents, saved with Excel's line ends."""
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(5000)]
    words += ["well,"] * 100 + ['"so"', "café"] * 10
    block = io.StringIO()
    csv.writer(block).writerows(
        (" ".join(rng.choices(words, k=rng.randint(20, 60))), f"class{rng.randrange(10)}")
        for _ in range(20_000)
    )
    data = block.getvalue().encode()
    with path.open("wb") as file:
        file.write(b"text,label\r\n")
        file.writelines([data] * round(megabytes * MB / len(data)))


def measure(reader: str, path: Path) -> dict:
    command = [sys.executable, "-c", PROGRAM.format(*READERS[reader]), str(path)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return min(runs, key=lambda run: run["seconds"])


def run(scratch: Path) -> list[dict]:
    """One row for each file size, with the best of three runs."""
    results, path = [], scratch / "large.csv"
    for megabytes in (50, 500):
        write_csv(path, megabytes)
        bare, ours = measure("pyarrow.csv", path), measure("tclf", path)
        path.unlink()
        assert ours["rows"] == bare["rows"]
        results.append(
            {
                "case": f"read a {megabytes} MB CSV",
                "tclf s": ours["seconds"],
                "pyarrow s": bare["seconds"],
                "times as long": ours["seconds"] / bare["seconds"],
                "tclf MB": ours["peak_mb"],
                "pyarrow MB": bare["peak_mb"],
            }
        )
    return results


TIMED = """
import logging, sys, time
from tclf import read
logging.disable()
for _ in range(3):
    start = time.perf_counter()
    read(sys.argv[1])
    print(time.perf_counter() - start)
"""


def write_formats(scratch: Path) -> list[Path]:
    """One table of 5 MB in each format, after its first 200 rows as a CSV file."""
    import pandas as pd

    write_csv(scratch / "table.csv", 5)
    frame = pd.read_csv(scratch / "table.csv")
    frame[:200].to_csv(scratch / "small.csv", index=False)
    frame.to_csv(scratch / "table.tsv", index=False, sep="\t")
    frame.to_csv(scratch / "cp1252.csv", index=False, encoding="cp1252")
    frame.to_json(scratch / "table.jsonl", orient="records", lines=True)
    frame.to_parquet(scratch / "table.parquet")
    frame.to_excel(scratch / "table.xlsx", index=False)
    pairs = list(frame.itertuples(index=False))
    lines = (f"__label__{label} {text}\n" for text, label in pairs)
    (scratch / "fasttext.txt").write_text("".join(lines), "utf-8")
    lines = (f"'{text}',{label}\n" for text, label in pairs)
    header = "@relation r\n@attribute text string\n@attribute class string\n@data\n"
    (scratch / "table.arff").write_text(header + "".join(lines), "utf-8")
    for number, (text, label) in enumerate(pairs[:5000]):
        (scratch / "folders" / label).mkdir(parents=True, exist_ok=True)
        (scratch / "folders" / label / f"{number}.txt").write_text(text, "utf-8")
    tables = [f"table.{ending}" for ending in ("csv", "tsv", "jsonl", "parquet", "xlsx", "arff")]
    names = ["small.csv", *tables, "cp1252.csv", "fasttext.txt", "folders"]
    return [scratch / name for name in names]


def milliseconds(python: Path | str, path: Path) -> tuple[float, float]:
    """A process's first read, which loads the readers, and the best of its later ones."""
    command = [python, "-c", TIMED, path]
    runs = [list(map(float, subprocess.check_output(command).split())) for _ in range(2)]
    return 1000 * min(run[0] for run in runs), 1000 * min(min(run[1:]) for run in runs)


def formats(scratch: Path, first: str | None) -> list[dict]:
    """`tclf.read` on each format, beside an earlier release if one is given."""
    results = []
    for path in write_formats(scratch):
        cold, warm = milliseconds(sys.executable, path)
        row = {"file": path.name, "first read ms": cold, "later ms": warm}
        if first:
            old_cold, old_warm = milliseconds(Path(first).with_name("python"), path)
            row |= {"0.1.0 first ms": old_cold, "0.1.0 later ms": old_warm}
            row |= {"times as long": warm / old_warm}
        results.append(row)
    return results
