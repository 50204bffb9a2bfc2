"""`tclf serve` under load on loopback, beside scikit-learn's pipeline behind the same server."""

import json
import logging
import random
import re
import selectors
import socket
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import peers
import psutil
from corpora import at_hand
from measuring import TCLF, process

CONNECTIONS, WARM_UP, MOST_SECONDS = 8, 1_000, 150
CASES = [
    ("banking77", "word 1-2-grams", ["--ngrams", "1-2"], 100_000),
    ("banking77", "--auto", ["--auto"], 10_000),
    ("r8", "word 1-2-grams", ["--ngrams", "1-2"], 10_000),
]
PEER_REQUESTS = 5_000


def request_for(text):
    body = json.dumps({"texts": [text]}).encode()
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body)
    return head + body


def send_load(port, requests, count):
    """Each connection asks again once it is answered. Gives the latencies, and the errors."""
    latencies, errors, sent = [], 0, 0
    deadline = time.perf_counter() + MOST_SECONDS
    with selectors.DefaultSelector() as waiting:

        def ask(connection, call):
            nonlocal sent
            call.began, call.reply, sent = time.perf_counter(), b"", sent + 1
            connection.sendall(next(requests))

        for _ in range(CONNECTIONS):
            connection = socket.create_connection(("127.0.0.1", port))
            ask(
                connection,
                waiting.register(connection, selectors.EVENT_READ, SimpleNamespace()).data,
            )
        while len(latencies) < count:
            if time.perf_counter() > deadline:
                raise TimeoutError(f"Only {len(latencies):,} of {count:,} requests were answered.")
            for key, _ in waiting.select(1):
                connection, call = key.fileobj, key.data
                if not (piece := connection.recv(1 << 16)):
                    raise ConnectionError("The server dropped a connection.")
                call.reply += piece
                head, ended, body = call.reply.partition(b"\r\n\r\n")
                if not ended or len(body) < int(re.search(rb"content-length: (\d+)", head)[1]):
                    continue
                latencies.append(time.perf_counter() - call.began)
                errors += not (head.startswith(b"HTTP/1.1 200") and body.startswith(b'[{"label"'))
                if sent < count:
                    ask(connection, call)
        for key in waiting.get_map().values():
            key.fileobj.close()
    return latencies, errors


def measure(command, texts, count):
    requests = cycle(map(request_for, texts))
    with psutil.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            announced = next(line for line in server.stderr if line.startswith("Serving"))
            port = int(re.search(r"127\.0\.0\.1:(\d+)", announced)[1])
            send_load(port, requests, WARM_UP)
            memory, cpu, began = server.memory_info().rss, server.cpu_times(), time.perf_counter()
            latencies, errors = send_load(port, requests, count)
            return {
                "requests": count,
                "errors": errors,
                "requests/s": count / (time.perf_counter() - began),
                "CPU ms each": 1000 * (sum(server.cpu_times()[:2]) - sum(cpu[:2])) / count,
                "p99 ms": 1000 * np.quantile(latencies, 0.99),
                "MB before": f"{memory / 2**20:.1f}",
                "MB after": f"{server.memory_info().rss / 2**20:.1f}",
            }
        finally:
            server.terminate()


def run(data, scratch):
    rows, theirs = [], {}
    for name, case, settings, count in CASES:
        if not list(at_hand(data, [name])):
            continue
        train, test = (data / name / f"{part}.jsonl.gz" for part in ("train", "test"))
        texts = peers.read(str(test))[0]
        random.Random(0).shuffle(texts)
        if name not in theirs:
            theirs[name] = {}
            for calls in ("alone", "gathered"):
                peer = measure([sys.executable, __file__, train, calls], texts, PEER_REQUESTS)
                theirs[name][calls] = peer["requests/s"]
                rows.append({"case": f"{name}, scikit-learn, {calls}"} | peer)
        process(*TCLF, "train", train, *settings, "-o", scratch / "model")
        ours = measure([*TCLF, "serve", scratch / "model", "--port", 0], texts, count)
        ratios = {f"× {calls}": ours["requests/s"] / rate for calls, rate in theirs[name].items()}
        rows.append({"case": f"{name}, {case}"} | ours | ratios)
    return rows


def serve_the_peer(train, calls):
    """It gives labels alone, so it is spared the probabilities that tclf works out.

    "alone" calls the pipeline once for each request, as a usual FastAPI service does. "gathered"
    lets it gain, as tclf's models do, from requests that share a call.
    """
    from tclf.serve.running import run_server

    def load(path):
        predict = peers.fit_sklearn(*peers.read(str(path)))

        def records(texts, *options):
            batches = [texts] if calls == "gathered" else [[text] for text in texts]
            return [{"label": label} for batch in batches for label in predict(batch).tolist()]

        return SimpleNamespace(records=records, classes=(), multilabel=False)

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run_server(train, load, "127.0.0.1", 0, megabytes=10, most_texts=10_000)


if __name__ == "__main__":
    serve_the_peer(Path(sys.argv[1]), sys.argv[2])
