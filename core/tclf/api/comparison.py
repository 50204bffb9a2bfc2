"""`tclf.Comparison`, and loading one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tclf.workflows.results import Results


@dataclass(eq=False, repr=False)
class Comparison(Results):
    """The result of `tclf.compare`. Print it for the ranked table and the verdict."""

    @classmethod
    def of(cls, results: Results) -> "Comparison":
        return cls(**vars(results))

    @property
    def verdict(self) -> str:
        from tclf.report.verdict import overall_verdict

        return overall_verdict(self)

    def to_frame(self) -> Any:
        """A pandas data frame with the columns of results.csv."""
        import pandas

        from tclf.report.formats import flat_records

        return pandas.DataFrame(flat_records(self))

    def save(self, folder: str | Path) -> None:
        """Writes the results, tables, figures and report page, as `--out` does."""
        from tclf.report.folder import write
        from tclf.workflows.leaders import look_into_leaders

        look_into_leaders(self)
        write(self, Path(folder))

    def render(self, format: str = "table") -> str:
        """As table, json, csv, markdown, latex or html."""
        from tclf.report.formats import render_comparison

        return render_comparison(self, format)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")


def load_results(path: str | Path) -> Comparison:
    """From a results.json, or the folder that holds one. No code is loaded or run.

    It has every score and test, but not the texts or the predictions.
    """
    from tclf.workflows.restoring import restore_results

    path = Path(path)
    return Comparison.of(restore_results(path / "results.json" if path.is_dir() else path))
