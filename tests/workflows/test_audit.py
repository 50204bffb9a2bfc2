import json
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest

import synthetic
import tclf
from copies import VARIANTS, copied
from tclf.workflows.audit.noise import NoiseModel

NAMES = {"c0": "billing", "c1": "login", "c2": "shipping", "c3": "returns"}
FORMULA = '=HYPERLINK("http://example.com") <script>alert(1)</script>'


def tickets(count=400, signal=0.6, seed=0):
    texts, labels = synthetic.corpus(count, 4, seed, length=20, signal=signal)
    return texts, [NAMES[label] for label in labels]


def messages(audit, kind):
    return [finding.message for finding in audit.findings if finding.kind == kind]


def test_clean_data_has_no_findings():
    texts, labels = tickets()
    noise = {"channel": ["web", "mail"] * 200, "customer": np.arange(400) % 50, "n": range(400)}
    audit = tclf.audit(texts, labels, columns=noise)
    assert (audit.findings, audit.near_duplicates, audit.to_label) == ([], [], [])
    assert "Nothing was found" in str(audit)


def test_wrong_labels_come_first_by_the_users_rows():
    texts, truth = tickets(signal=0.8)
    labels, wrong = list(truth), range(10, 400, 20)
    for place in wrong:
        labels[place] = "login" if truth[place] != "login" else "returns"
    labels[0] = labels[3] = None
    audit = tclf.audit(texts, labels)
    top = audit.suspects[:20]
    assert {suspect.row for suspect in top} == {place + 1 for place in wrong}
    for suspect in top:
        assert (suspect.label, suspect.suggested) == (
            labels[suspect.row - 1],
            truth[suspect.row - 1],
        )
        assert suspect.words and set(suspect.words) <= set(suspect.text.split())
    scores = [suspect.score for suspect in audit.suspects]
    assert scores == sorted(scores, reverse=True)
    assert audit.estimated_wrong == pytest.approx(20, abs=3)
    assert tclf.audit(texts, labels, jobs=1).to_dict() == audit.to_dict()


@pytest.mark.parametrize("to_a_neighbour", [False, True])
def test_the_noise_model_recovers_a_known_rate(to_a_neighbour):
    random, classes, texts = np.random.default_rng(0), 8, 6000
    centres = np.repeat(random.normal(0, 2, (4, 12)), 2, 0) + random.normal(0, 0.8, (classes, 12))
    truth = random.integers(classes, size=texts)
    points = centres[truth] + random.normal(size=(texts, 12))
    scores = np.float32(points @ centres.T - (centres**2).sum(1) / 2)[None] / 2
    slipped = random.random(texts) < 0.1
    slips = truth ^ 1 if to_a_neighbour else (truth + random.integers(1, classes, texts)) % classes
    labels = np.where(slipped, slips, truth)
    noise = NoiseModel.learn(scores, labels, np.ones(texts, bool))
    chances = 1 / (1 + np.exp(-noise.log_odds(noise.blend(scores), labels)))
    assert chances.mean() == pytest.approx(slipped.mean(), abs=0.015)
    assert slipped[chances > 0.9].mean() > 0.9


def test_an_encoder_finds_what_words_cannot():
    # No two texts share a word or a piece of one that tells their class; only their length does.
    random = np.random.default_rng(0)
    texts = [f"{random.bytes(4).hex()}{' ' * (at % 3 * 20)}." for at in range(150)]
    labels = [at % 3 for at in range(150)]
    labels[10] = 2

    def lengths(batch):
        return np.eye(3)[[len(text) // 20 for text in batch]]

    audit = tclf.audit([*texts, "new" + " " * 20 + "."], [*labels, None], encoder=lengths)
    assert (audit.suspects[0].row, audit.suspects[0].suggested) == (11, 1)
    assert [(row.row, row.suggested) for row in audit.to_label] == [(151, 1)]


def test_a_missing_or_stray_label_of_multi_label_data():
    (one, first), (other, second) = tickets(signal=0.9), tickets(signal=0.9)
    texts = [f"{a} {b}" for a, b in zip(one, other[::-1], strict=True)]
    truth = [sorted({a, b}) for a, b in zip(first, second[::-1], strict=True)]
    labels = list(truth)
    short = next(place for place in range(200) if len(truth[place]) == 2)
    long = next(place for place in range(200, 400) if "login" not in truth[place])
    labels[short], labels[long] = truth[short][:1], [*truth[long], "login"]
    audit = tclf.audit([*texts, one[0]], [*labels, None])
    found = {suspect.row - 1: sorted(suspect.suggested) for suspect in audit.suspects[:2]}
    assert found == {short: truth[short], long: truth[long]}
    assert [(row.row, row.suggested) for row in audit.to_label] == [(401, [first[0]])]


def test_near_copies_and_their_conflicts():
    texts, labels = tickets()
    other = next(name for name in NAMES.values() if name != labels[7])
    texts += copied([texts[2], texts[7]], VARIANTS["ticket numbers"], 1)
    audit = tclf.audit(texts, [*labels, labels[2], other])
    assert audit.near_duplicates == [[8, 402], [3, 401]]
    assert audit.to_dict()["conflicts"] == [[8, 402]]
    assert "rows 8 and 402" in messages(audit, "conflicting_labels")[0]


def test_placeholder_tiny_and_confusable_classes():
    texts, truth = tickets(600)
    labels = ["invoices" if name == "billing" and at % 2 else name for at, name in enumerate(truth)]
    labels = ["none" if name == "returns" else name for name in labels]
    labels[:32] = ["N/A", "?", "TBD"] * 10 + ["shiping"] * 2
    audit = tclf.audit(texts, labels)
    [placeholders], [tiny], [alike] = (
        messages(audit, kind) for kind in ("placeholder_class", "tiny_class", "confusable_classes")
    )
    assert "'N/A' (10), '?' (10), 'TBD' (10)." in placeholders
    assert "'shiping' (2). Is 'shiping' a misspelling of 'shipping'?" in tiny
    assert "'billing'" in alike and "'invoices'" in alike
    assert [row.row for row in audit.placeholders] == list(range(1, 31))
    plain = [row for row in audit.placeholders if truth[row.row - 1] in ("login", "shipping")]
    assert [row.suggested for row in plain] == [truth[row.row - 1] for row in plain]
    assert not {suspect.suggested for suspect in audit.suspects} & {"N/A", "?", "TBD"}


@pytest.mark.parametrize(
    ("form", "every", "is_leak"),
    [
        ("[{label}] {text}", 4, True),
        ("{text}\nCategory: {label}", 4, True),
        ("{text} {label}", 1, True),
        ("{text} routed to {label} by w1", 1, True),
        ("{text} is my {label} fine w1", 2, False),
    ],
)
def test_a_label_pasted_in_its_texts(form, every, is_leak):
    texts, labels = tickets(120)
    for at in range(0, 120, every):
        texts[at] = form.format(text=texts[at], label=labels[at].title())
    assert bool(messages(tclf.audit(texts, labels), "label_leak")) == is_leak


def test_a_column_that_shifts_the_score_is_named_with_its_option():
    texts, labels = tickets(signal=0.1)
    customers = [f"{label[:2]}{at % 10}" for at, label in enumerate(labels)]
    texts = [f"{text} x{who} y{who}" for text, who in zip(texts, customers, strict=True)]
    columns = {"customer id": customers, "team": map(str.upper, labels), "day": np.arange(400) % 30}
    audit = tclf.audit(texts, labels, columns=columns)
    [leak], [restated] = messages(audit, "group_leak"), messages(audit, "label_column")
    assert leak.endswith("--group-column 'customer id'.") and "'team'" in restated
    grouped = tclf.audit(texts, labels, columns={"who": customers}, group_column="who")
    assert not messages(grouped, "group_leak")


def test_rows_to_label_are_unsure_and_unlike_each_other():
    texts, labels = tickets(300, signal=0.9)
    billing, login = (
        [text for text, own in zip(texts, labels, strict=True) if own == name]
        for name in ("billing", "login")
    )
    torn = [f"{one} {other}" for one, other in zip(billing[-20:], login[-20:], strict=True)]
    pool = [*texts[100:200], *torn, *copied(torn[:1], VARIANTS["ticket numbers"], 5), " "]
    audit = tclf.audit(texts[:100] + pool, labels[:100] + [None] * len(pool))
    rows = [row.row for row in audit.to_label]
    assert len(rows) == len(set(rows)) == 120 and min(rows) > 100
    assert sum(row > 200 for row in rows[:10]) >= 7
    assert all(row.suggested == labels[row.row - 1] for row in audit.to_label[-50:])


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["good", "bad", "fine"], ["a", "b", None]),
        (["", " ", "?", "!"], ["a", "b", "a", "b"]),
        (["red one", "blue two", "green three", "red four"], [1, 2, 3, None]),
        (["yes please", "no thanks", "yes do", "no way"], ["a", "?", "a", "?"]),
    ],
)
def test_a_handful_of_texts(texts, labels):
    audit = tclf.audit(texts, labels)
    assert messages(audit, "tiny_class") and not messages(audit, "wrong_labels")
    json.loads(audit.render("json"), parse_constant=pytest.fail)


@pytest.fixture
def sheet(tmp_path):
    texts, labels = tickets(200)
    labels[4] = "<b>login</b>"
    texts[5], labels[5] = f"{FORMULA} {texts[5]}", "login" if labels[5] != "login" else "returns"
    labels[0] = ""
    ids = [f"{number:05}" for number in range(200)]
    return synthetic.write_csv(tmp_path / "tickets.csv", Ticket=ids, text=texts, label=labels)


def test_the_command_prints_the_promised_json(cli, sheet):
    found = json.loads(cli("audit", sheet, "--id", "ticket", "--format", "json").out)
    assert all(finding.keys() == {"kind", "message"} for finding in found["findings"])
    assert found["suspects"][0].keys() >= {"row", "label", "suggested", "score"}
    assert (found["suspects"][0]["row"], found["suspects"][0]["id"]) == (6, "00005")
    assert [(row["row"], row["id"]) for row in found["to_label"]] == [(1, "00000")]
    assert found == tclf.audit(sheet, id="Ticket").to_dict()


def test_users_text_stays_text(sheet, tmp_path):
    audit = tclf.audit(sheet, id="Ticket", out=tmp_path / "audit.xlsx")
    book = openpyxl.load_workbook(tmp_path / "audit.xlsx")
    assert book.sheetnames == ["Summary", "Suspects", "To label"]
    row, ticket, *_, text = book["Suspects"][2]
    assert (row.value, ticket.value, text.data_type) == (6, "00005", "s")
    assert text.value.startswith(FORMULA)

    audit.save(tmp_path / "audit.html")
    parser, tags, words = HTMLParser(), set(), []
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = words.append
    parser.feed((tmp_path / "audit.html").read_text("utf-8"))
    assert not tags & {"script", "b", "link", "img"}
    assert FORMULA in "".join(words) and "<b>login</b>" in "".join(words)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["-o", "tickets.csv"], "would replace an input"),
        (["-o", "audit.pdf"], ".xlsx"),
        (["-o", "nowhere/audit.xlsx"], "no folder"),
        (["--id", "tiket"], "Ticket"),
    ],
)
def test_mistakes_are_refused_and_the_input_is_kept(cli, sheet, monkeypatch, options, complaint):
    monkeypatch.chdir(sheet.parent)
    before, result = sheet.read_bytes(), cli("audit", sheet, *options)
    assert (result.code, sheet.read_bytes()) == (2, before)
    assert complaint in result.err
