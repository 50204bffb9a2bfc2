"""Reading results.json. docs/reports.md describes the format, which later releases must read."""

import json
from pathlib import Path
from typing import Any

from tclf.base.errors import InputError
from tclf.corpus.decoding import read_text

FORMAT_VERSION = 2
SPLIT_FACTS = ("protocol", "splits", "repeats", "can_repeat", "test_share")


def read_results(path: Path) -> dict[str, Any]:
    """The file's content, in today's version. No code is loaded or run."""
    try:
        content = json.loads(read_text(path))
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise InputError(f"A newer tclf wrote {path}; upgrade to open it.")
        if version == 1:  # Its scores were means over folds.
            content["settings"]["average"] = "folds"
        return dict(content)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a results.json that tclf wrote.") from None
