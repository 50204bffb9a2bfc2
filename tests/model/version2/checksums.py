"""The encoder of `encoder.tclf`. Like that file, it never changes."""

import zlib

import numpy as np

import tclf


def checksums(texts):
    sums = np.array([zlib.crc32(text.partition(" ")[0].encode()) for text in texts])
    return np.eye(3)[sums % 3] + (sums[:, None] >> np.array([8, 12, 16]) & 15) / 100


@tclf.hookimpl
def tclf_encoders():
    return {"checksums": checksums}
