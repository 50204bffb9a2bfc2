"""Pretrained sentence encoders. Nothing is loaded or downloaded until one is used."""

import tclf
from tclf_encoders.pretrained import MiniLM, Pretrained


@tclf.hookimpl
def tclf_encoders() -> dict[str, tclf.Encoder]:
    return {"minilm": MiniLM(), "pretrained": Pretrained()}
