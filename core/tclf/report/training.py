"""What `tclf train` says of the model that it made."""

from tclf.base.escaping import printable
from tclf.model.model import Model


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
        lines.append("Shrunk {}; {}.".format(*about.shrinking.lines()))
    if about.estimate:
        estimate = about.estimate.metrics
        first = "micro-f1" if model.multilabel else "accuracy"
        lines.append(
            f"Estimated on held-out texts: {first} {estimate[first]:.1%}, "
            f"macro-f1 {estimate['macro-f1']:.1%}."
        )
    return printable("\n".join(lines))
