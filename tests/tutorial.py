"""The files and commands of docs/tutorial.md, taken from the page itself."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
FILES = dict(re.findall(r"Save\s+this\s+as\s+`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
COMPARE = re.search(r"^tclf (compare .*)", PAGE, re.MULTILINE)[1].split()
PDFLATEX = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"]
