"""Seeded ways in which real data repeats a text."""

import numpy as np

GREETINGS = ["Hi,", "Hello team,", "Dear support,", "Good morning!", "Hey there,", "Hello."]
CLOSINGS = ["Thanks", "Best regards", "Kind regards", "Cheers", "Many thanks in advance"]
NUDGES = [
    "Any update on this?",
    "I am still waiting for an answer.",
    "Please see my message below.",
    "Following up, as nobody has replied.",
]
SIGNATURE = (
    "This message and any attachments are confidential, and are meant only for the person named "
    "above. If it has reached you by mistake, please tell the sender and delete it. Think of the "
    "environment before you print."
)
SYLLABLES = ["an", "bel", "cor", "da", "el", "fin", "gar", "hu", "is", "jo", "ka", "lu", "mo", "ne"]


def name(random):
    return " ".join("".join(random.choice(SYLLABLES, 3)).title() for _ in range(2))


def number(random):
    return random.integers(10_000, 10_000_000)


def letter(text, random):
    return f"{random.choice(GREETINGS)} {text} {random.choice(CLOSINGS)}, {name(random)}"


def reply(text, random):
    if random.random() < 0.25:
        return text
    day = random.integers(1, 29)
    return f"{random.choice(NUDGES)}\n\nOn {day} May, {name(random)} wrote:\n> {text}"


def form(text, random):
    return (
        f"Ticket #{number(random)} was opened by {name(random)} through the web form.\n"
        f"Priority: {random.choice(['low', 'normal', 'high'])}\nDescription: {text}\n"
        "Please do not reply to this automatic notice."
    )


def everything(text, random):
    who = name(random)
    address = who.lower().replace(" ", ".") + "@example.com"
    body = f"{random.choice(GREETINGS)}\nThis is {who}. {text}\n{random.choice(CLOSINGS)},\n{who}"
    return reply(f"{body}\n{address}\n{SIGNATURE} (ref {number(random)})", random)


VARIANTS = {
    "ticket numbers": lambda text, random: f"{text} (ref {number(random)})",
    "names": lambda text, random: f"My name is {name(random)} and {text}",
    "greetings": letter,
    "signatures": lambda text, random: f"{text}\n--\n{name(random)}\n{SIGNATURE}",
    "quoted replies": reply,
    "forms": form,
    "all at once": everything,
}


def copied(texts, variant, times=4, seed=0):
    """Each text `times` over, in a row, each time dressed anew."""
    random = np.random.default_rng(seed)
    return [variant(text, random) for text in texts for _ in range(times)]
