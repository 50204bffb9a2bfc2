"""Seeded texts that mix scripts, marks, emoji and invisible characters."""

import random
import sys

PIECES = [
    *"aAeIiσΣßſǅİıÅﬁ㎏½²Ｆ한국어中文北京のカｶﾞーไทยกิ่ມالعربيةשלוםहिन्दी0٣_-.,'’!?$©™",
    *"\u0301\u0307\u0323\u0345\u1100\u1161\u11a8\u200b\u200c\u200d\u200d\u00ad\ufe0f\ufeff\u20e3",
    *"👍🏽👨👩❤🇫🇷🇩🏴\U000e0067\U000e007f\ufffd",
    *"      \t\n\r\x00\x1c\x85\u00a0\u3000",
    *["running ", "Refunds ", "the ", "password", "card ", "charged twice", "ΟΔΟΣ", "x" * 70],
]


def odd_texts(count, seed):
    rng = random.Random(seed)

    def piece():
        code = rng.randrange(rng.choice([0x3000, sys.maxunicode]))
        is_surrogate = 0xD800 <= code < 0xE000
        return rng.choice(PIECES) if rng.random() < 0.9 or is_surrogate else chr(code)

    return ["".join(piece() for _ in range(rng.choice([0, 1, 3, 12, 40]))) for _ in range(count)]
