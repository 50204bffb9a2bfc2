"""`tclf serve`, as another program calls it."""

import asyncio
import hashlib
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from types import SimpleNamespace

import httpx
import pytest

import tclf
from model.tickets import LABELS, NEW, TEXTS
from synthetic import write_csv
from tclf.serve.app import create_app
from tclf.serve.watching import ServedModel

pytestmark = pytest.mark.xdist_group("serve")


@pytest.fixture(scope="module")
def client(service):
    with httpx.Client(base_url=service.url, trust_env=False, timeout=60) as client:
        yield client


def test_it_listens_on_loopback_and_is_healthy_at_once(service, client):
    assert service.url.startswith("http://127.0.0.1:")
    health = client.get("/health").json()
    assert health["status"] == "ok"
    assert health["sha256"] == hashlib.sha256(service.model.read_bytes()).hexdigest()


@pytest.mark.parametrize("count", [0, 1, 40])
def test_it_answers_as_predict_does(count, service, client, cli, tmp_path):
    texts = ["账单 😀 refund", "", "zzzzqq", *NEW][:count]
    data = write_csv(tmp_path / "d.csv", id=range(count), text=texts)
    options = ["--top-k", 2, "--min-probability", 0.6, "--explain"]
    fields = {"top_k": 2, "min_probability": 0.6, "explain": True}
    for given, sent in [([], {}), (options, fields)]:
        printed = cli("predict", service.model, data, "--format", "json", *given)
        assert client.post("/predict", json={"texts": texts} | sent).json() == json.loads(
            printed.out
        )


def test_it_explains_as_explain_does(service, client, cli):
    text = "I forgot my password"
    printed = json.loads(cli("explain", service.model, text, "--format", "json").out)
    assert client.post("/explain", json={"text": text}).json() == printed
    assert client.post("/explain", json={"texts": [text] * 9}).json() == [printed] * 9
    other = client.post("/explain", json={"text": text, "label": service.marked_up}).json()
    assert other["label"] == service.marked_up != printed["label"]


@pytest.mark.parametrize("path", ["/predict", "/explain"])
def test_half_an_emoji_is_answered(path, client):
    assert len(client.post(path, content=rb'{"texts": ["password \ud83d"]}').json()) == 1


REFUSED = [
    ("/predict", b"", 400, "not JSON"),
    ("/predict", b'{"texts": ["\xff"]}', 400, "not JSON"),
    ("/predict", b"[" * 100_000, 400, "not JSON"),
    ("/predict", b'["a"]', 422, "JSON object"),
    ("/predict", b"{}", 422, "texts: Field required"),
    ("/predict", b'{"text": "a"}', 422, "Unknown field 'text'. Use texts"),
    ("/predict", rb'{"\ud83d": 1}', 422, "Unknown field"),
    ("/predict", b'{"texts": "a"}', 422, "valid list"),
    ("/predict", b'{"texts": ["a", null]}', 422, "texts.1"),
    ("/predict", b'{"texts": [], "top_k": 0}', 422, "top_k"),
    ("/predict", b'{"texts": [], "min_probability": NaN}', 422, "min_probability"),
    ("/predict", json.dumps({"texts": ["a"] * 51}), 413, "50 texts"),
    ("/predict", [b" " * 2**16] * 9, 413, "0.5 MB"),  # In chunks, with no length declared.
    ("/explain", b"{}", 422, "either"),
    ("/explain", b'{"text": "a", "label": "acount"}', 422, "Did you mean account"),
    ("/explain", rb'{"text": "a", "label": "\ud83d"}', 422, "Unknown class"),
    ("/explain", json.dumps({"text": "a" * 200_001}), 413, "200,000 characters"),
]


@pytest.mark.parametrize(("path", "body", "status", "says"), REFUSED, ids=[r[3] for r in REFUSED])
def test_a_faulty_request_gets_a_short_reason(path, body, status, says, client):
    response = client.post(path, content=iter(body) if isinstance(body, list) else body)
    assert (response.status_code, says in response.json()["detail"]) == (status, True)
    assert len(response.content) < 400


def test_an_oversized_request_is_refused_before_its_body(service):
    connection = HTTPConnection(service.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/predict", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_port_in_use_is_a_short_error(service, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", service.model, "--port", taken.getsockname()[1])
    assert (result.code, "another --host or --port" in result.err) == (2, True)


def test_a_new_file_is_served_with_no_request_dropped_and_a_broken_one_is_not(
    service, client, tmp_path
):
    tclf.TextClassifier().fit(TEXTS, [label.upper() for label in LABELS]).save(tmp_path / "new")
    old, new, done = service.model.read_bytes(), (tmp_path / "new").read_bytes(), threading.Event()

    def ask():
        return client.post("/predict?my-password", json={"texts": ["my password"]})

    def keep_asking():
        statuses = set()
        while not done.wait(0.02):
            statuses.add(ask().status_code)
        return statuses

    def served_after(content, logged):
        service.model.write_bytes(content)
        assert next(service.log).startswith(logged)  # So no request has left a line in the log.
        return ask().json()[0]["label"], bool(client.get("/health").json()["reload_error"])

    with ThreadPoolExecutor() as pool:
        statuses = pool.submit(keep_asking)
        try:
            assert served_after(new, "Now serving") == ("ACCOUNT", False)
            assert served_after(old[: len(old) // 2], "Still serving") == ("ACCOUNT", True)
            assert served_after(old, "Now serving") == ("account", False)
        finally:
            done.set()
    assert statuses.result() == {200}


def test_requests_share_a_call_but_not_an_answer_or_a_failure(service, caplog):
    calls = []

    def records(texts, top_k, *options):
        calls.append(texts)
        if "private" in texts:
            raise KeyError(texts)
        return [{"label": f"{text} {top_k}"} for text in texts]

    async def together(*queries):
        model = SimpleNamespace(records=records, classes=(), multilabel=False)
        app = create_app(ServedModel(service.model, lambda path: model), 1, most_texts=100)
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app))
        asked = (client.post("http://localhost/predict", json=query) for query in queries)
        return await asyncio.gather(*asked)

    queries = {"texts": ["a", "b"]}, {"texts": ["c"], "top_k": 2}, {"texts": ["d"]}
    labels = [[one["label"] for one in reply.json()] for reply in asyncio.run(together(*queries))]
    assert labels == [["a None", "b None"], ["c 2"], ["d None"]]
    assert sorted(calls) == [["a", "b", "d"], ["c"]]

    failed, answered = asyncio.run(together({"texts": ["private"]}, {"texts": ["a"]}))
    assert (failed.status_code, answered.json()) == (500, [{"label": "a None"}])
    assert "KeyError" in caplog.text and "private" not in caplog.text + failed.text
