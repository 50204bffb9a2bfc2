"""What `tclf train` says of the model that it made."""

from tclf.base.escaping import printable
from tclf.model.about import Promise
from tclf.model.model import Model
from tclf.report.model_facts import estimate_lines, shrinking_lines


def summary(model: Model) -> str:
    """What was trained, for the terminal."""
    about, kind = model.about, "multi-label model" if model.multilabel else "model"
    taught = f", and {about.taught:,} more that a teacher labelled" if about.taught else ""
    lines = [
        f"Trained a {kind} of {len(model.classes):,} classes and {model.terms:,} terms "
        f"on {about.texts:,} texts{taught}:",
        *(f"  {member}" for member in about.members),
    ]
    if about.shrinking:
        lines.append("Shrunk {}; {}.".format(*shrinking_lines(about.shrinking)))
    if estimate := about.estimate:
        lines.append(f"Estimated on {estimate.texts:,} held-out texts:")
        lines += [f"  {line}" for line in estimate_lines(estimate, model.multilabel)]
    if about.promise:
        lines.append(_promise(about.promise, model))
    return printable("\n".join(lines))


def _promise(promise: Promise, model: Model) -> str:
    goal = f"a precision of {100 * promise.precision:g}%"
    if not promise.coverage:
        return (
            f"No threshold gives {goal}, so the model abstains on every text; "
            "`predict --min-probability 0` makes it answer."
        )
    return (
        f"For {goal}, it abstains below a probability of {model.decision.min_probability:.3f}. "
        f"Expect a coverage of about {promise.coverage:.0%} of texts."
    )
