"""Notes, progress and errors on standard error, so that standard output holds results alone."""

import io
import logging
import sys
import threading
import time
from datetime import timedelta
from typing import NoReturn

from tclf.base.escaping import printable
from tclf.base.progress import Progress, show_with

SECONDS_BEFORE_A_BAR = 0.7
SECONDS_BETWEEN_FRAMES = 0.2
SECONDS_BEFORE_A_LINE = 10.0
MOST_SECONDS_BETWEEN_LINES = 60.0


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar swaps sys.stderr to keep notes above itself.
        print(printable(record.getMessage()), file=sys.stderr)


def write_utf8() -> None:
    """Whatever the console's code page, which may lack the letters of a label."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # No translation either: it would alter the line breaks inside a CSV cell.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def show_notes() -> None:
    log = logging.getLogger("tclf")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    show_with(_draw_bars if sys.stderr.isatty() else _print_lines)


def fail(message: str) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)


def _print_lines(under_way: list[Progress], finished: threading.Event) -> None:
    """For a log file: a plain line now and then, and more rarely as the run goes on."""
    pause = SECONDS_BEFORE_A_LINE
    while not finished.wait(pause):
        sys.stderr.write("; ".join(map(_described, list(under_way))) + "\n")
        sys.stderr.flush()
        pause = min(1.5 * pause, MOST_SECONDS_BETWEEN_LINES)


def _described(work: Progress) -> str:
    elapsed = timedelta(seconds=round(time.monotonic() - work.started))
    title = printable(work.title)
    if work.total:
        return f"{title}: {work.done:,} of {work.total:,} after {elapsed}"
    if work.done:
        return f"{title}: {work.done:,} after {elapsed}"
    return f"{title}: {elapsed} so far"


def _draw_bars(under_way: list[Progress], finished: threading.Event) -> None:
    if finished.wait(SECONDS_BEFORE_A_BAR):
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    screen = Live(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    with screen:
        while not finished.is_set():
            bars = Table.grid(padding=(0, 1))
            for work in list(under_way):
                bars.add_row(ProgressBar(work.total, work.done, width=24), Text(_described(work)))
            screen.update(bars, refresh=True)
            finished.wait(SECONDS_BETWEEN_FRAMES)
