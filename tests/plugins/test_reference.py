"""docs/schemes.md is made from the plugins. To rewrite it, run this file as a script."""

from pathlib import Path

from tclf.authoring.listing import component_facts, own_parameters, tuning_grid
from tclf.base.registry import DISTRIBUTION, installed

PAGE = Path(__file__).parents[2] / "docs" / "schemes.md"
INTRODUCTION = """\
# Schemes and selectors

<!-- Made from the plugins by `python tests/plugins/test_reference.py`. Edit those, not this. -->

A term's weight in a document is a local factor times a global weight. Rows are then normalised.
To add a scheme of your own, see [plugins](plugins.md).

```sh
tclf compare --schemes 'tf-igm:lam=5,tf-rf:local=log,sqrt-*,unsupervised'
tclf compare --schemes supervised --selectors chi2,bns --features 500,all
```

## Notation

| Symbol | Meaning |
|---|---|
| A, B | Documents in a class with the term, and without it |
| C, D | Documents outside the class with the term, and without it |
| N, df | All documents; those with the term |
| tpr, fpr | A/(A+B) and C/(C+D) |
| hi, lo | max(A, C) and min(A, C) |
| A_r | The r-th largest A among the classes |
| M, kf | All classes; those with the term |
| F, F_c, L_c | The term's occurrences in all, and in class c; all tokens in class c |
| tf, len | The term's count in a document; the document's tokens |
| sum_c, sum_t | A sum over classes; a sum over terms |
| log, H, H2 | The natural logarithm; entropy; the entropy of a split in two, in bits |

## Parameters that every scheme takes

| Parameter | Values |
|---|---|
| `local` | `tf`, `binary` (1), `sqrt`, `log` (1 + log tf), `log1p` (log(1 + tf)), `relative` \
(tf/len), `augmented` (0.5 + 0.5 tf/max tf). Unless a scheme says otherwise, `tf`. |
| `pooling` | For a formula that has a value for each class: `max`, `mean`, or `per-class`, where \
each one-against-the-rest classifier gets its own weights. Selectors take `max` or `mean`. |
| `positive` | A label. Its class's values are used, and nothing is pooled. |
| `norm` | `l2`, `l1` or `none` |

Where a formula is marked *two-sided*, its sign only names the side of the class, and magnitudes
are pooled.

## How far the formulas were checked

Tests compare every formula with a separate working, one cell at a time. That shows that the code
computes the formula on this page. Whether that formula is the source's is told by "Checked
against": a paper that prints it, public code that computes it, or nothing. Citations give credit;
most were not compared with the publication itself, so look one up before you quote it.
"""


def section(kind, item):
    component = installed().entries[kind][item["name"]].prototype
    two_sided = getattr(component, "scheme", component).two_sided
    facts = {
        "Formula": f"`{item['formula']}`" + ", *two-sided*" * two_sided,
        "Parameters": (parameters := own_parameters(kind, item)) and f"`{parameters}`",
        "Tuning tries": (grid := tuning_grid(item)) and f"`{grid}`",
        "Source": item["citation"],
        "Checked against": item["evidence"] or "**nothing**",
    }
    text = f"{item['description']} {item['details']}".strip()
    bullets = [f"- {name}: {value}" for name, value in facts.items() if value]
    return "\n".join([f"### {item['name']}", "", text, "", *bullets, ""])


def bundled(kind):
    items = [component_facts(entry) for _, entry in sorted(installed().entries[kind].items())]
    return [item for item in items if item["provider"] == DISTRIBUTION]


def reference():
    schemes, selectors = bundled("weightings"), bundled("selectors")
    parts = [INTRODUCTION]
    for noun, items in ("schemes", schemes), ("selectors", selectors):
        names = ", ".join(f"`{item['name']}`" for item in items if not item["evidence"])
        parts.append(f"Unchecked {noun}: {names}.\n")
    for title, kind, items in (
        ("Unsupervised schemes", "weightings", [s for s in schemes if not s["supervised"]]),
        ("Supervised schemes", "weightings", [s for s in schemes if s["supervised"]]),
        ("Selectors", "selectors", selectors),
    ):
        parts += [f"## {title} ({len(items)})\n", *(section(kind, item) for item in items)]
    return "\n".join(parts)


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "Run: python tests/plugins/test_reference.py"


def test_every_scheme_and_selector_documents_itself():
    for item in bundled("weightings") + bundled("selectors"):
        assert item["description"] and item["formula"] and item["citation"], item["name"]


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
