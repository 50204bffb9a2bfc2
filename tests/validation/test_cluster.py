"""A real scheduler and two worker processes, on loopback."""

import json
import os
import signal
import socket

import pytest
from distributed import Client, LocalCluster
from sklearn.linear_model import SGDClassifier

import tclf
from synthetic import corpus, scores, write_csv
from tclf.base.registry import Provider
from tclf.corpus import texts as texts_module
from tclf.validation import cluster

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as client,
    ):
        yield client


def test_scores_equal_the_local_runs(client, monkeypatch):
    monkeypatch.setattr(texts_module, "CHUNK_BYTES", 2000)  # Many shards.
    settings = {
        "schemes": "tf,tf-igm,bm25",
        "classifiers": ["linear-svm", "multinomial-nb", SGDClassifier()],
        "tokenizers": ["word:ngrams=1-2", lambda text: text.split()[::2]],
        "features": "40,all",
    }
    local = tclf.compare(*corpus(), **settings)
    assert {row.status for row in local.rows} == {"ok"}
    assert scores(tclf.compare(*corpus(), scheduler=client, **settings)) == scores(local)


def test_an_encoder_runs_at_home_and_its_classifiers_on_the_cluster(client):
    home = os.getpid()

    def letters(texts):
        assert os.getpid() == home
        return [[text.count(letter) for letter in "0123456789"] for text in texts]

    settings = {"schemes": "tf", "encoders": letters}
    local = tclf.compare(*corpus(), **settings)
    assert [row.status for row in local.rows] == ["ok", "ok"]
    assert scores(tclf.compare(*corpus(), scheduler=client, **settings)) == scores(local)


def test_several_corpora_run_together_and_are_stored(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tclf.Comparison, "save", lambda self, folder: None)
    corpora = [tclf.Corpus.of(*corpus(seed=seed), name=f"c{seed}") for seed in range(5)]
    there = tclf.compare(corpora, schemes="tf,tf-rf", scheduler=client, out=tmp_path)
    here = tclf.compare(corpora, schemes="tf,tf-rf")
    assert [(row.corpus, row.fold_scores) for row in there.rows] == [
        (row.corpus, row.fold_scores) for row in here.rows
    ]


def test_the_command_takes_an_address_and_sends_a_loose_plugin(client, cli, tmp_path):
    texts, labels = corpus()
    plugin = tmp_path / "mine.py"
    plugin.write_text(
        "import tclf\n"
        "class Mine(tclf.Weighting):\n"
        "    def term_weights(self, stats): return stats.tpr\n"
        "@tclf.hookimpl\n"
        "def tclf_weightings(): return {'mine': Mine()}\n"
    )
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    arguments = "compare", data, "--plugin", plugin, "--schemes", "mine", "--format", "json"
    runs = cli(*arguments), cli(*arguments, "--scheduler", client.scheduler.address)
    here, there = (json.loads(run.out)["results"][0] for run in runs)
    assert there["status"] == "ok" and here["metrics"] == there["metrics"]


def test_a_worker_killed_midway_changes_no_score(client, tmp_path):
    marker, home = tmp_path / "killed", os.getpid()

    class Fatal(tclf.Weighting):
        def term_weights(self, stats):
            if os.getpid() != home and stats.n_documents % 2 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return stats.tpr

    # Of 303 texts, only the last two folds train on an odd number.
    data, schemes = corpus(303), [Fatal(), "tf-rf", "sqrt-tf-igm"]
    remote = tclf.compare(*data, schemes=schemes, scheduler=client)
    assert marker.exists() and scores(remote) == scores(tclf.compare(*data, schemes=schemes))


def test_a_worker_that_lacks_a_plugin_is_named_before_any_work(client):
    client.wait_for_workers(2)
    missing = Provider("tclf-absent", "1.0", "tclf_absent")
    with pytest.raises(tclf.InputError, match="lacks tclf-absent") as refusal:  # noqa: SIM117
        with cluster.open_runner(None, client, [missing]):
            pass
    assert all(worker in str(refusal.value) for worker in client.nthreads())


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = cli("compare", "--scheduler", address)
    assert done.code == 2 and f"No Dask scheduler answers at {address}" in done.err


def test_losing_every_copy_of_the_counts_changes_no_score(client, tmp_path):
    """As when Dask has dropped the spare copies, and then the one holder dies."""
    marker, home = tmp_path / "killed", os.getpid()
    client.wait_for_workers(2)
    workers = list(client.run(os.getpid).values())

    class Fatal(tclf.Weighting):
        def term_weights(self, stats):
            if os.getpid() != home and not marker.exists():
                marker.touch()
                for worker in sorted(workers, key=lambda worker: worker == os.getpid()):
                    os.kill(worker, signal.SIGKILL)
            return stats.tpr

    remote = tclf.compare(*corpus(), schemes=Fatal(), scheduler=client)
    assert marker.exists() and scores(remote) == scores(tclf.compare(*corpus(), schemes=Fatal()))


def test_auto_trains_and_is_compared_on_a_cluster_as_here(client):
    texts, labels = corpus(90)
    there, here = (tclf.TextClassifier(auto=True, scheduler=at) for at in (client, None))
    chances = [model.fit(texts, labels).predict_proba(texts) for model in (there, here)]
    assert chances[0] == pytest.approx(chances[1], abs=1e-4)
    settings = {"schemes": "tf", "auto": True, "holdout": 0.3, "train_sizes": 40}
    remote = tclf.compare(texts, labels, scheduler=client, **settings)
    assert scores(remote) == scores(tclf.compare(texts, labels, **settings))
