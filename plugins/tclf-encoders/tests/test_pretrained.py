"""A hand-made ONNX model checks the arithmetic; the real minilm, the download and the meaning."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import tclf
import tclf.testing

onnx = pytest.importorskip("onnx")
pytest.importorskip("tclf_encoders")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TCLF_CACHE", str(tmp_path / "cache"))


WORDS = ["[UNK]", "red", "green", "blue"]
TABLE = np.array([[1, 1, 1], [3, 0, 0], [0, 4, 0], [0, 0, 5]], np.float32)


def write_model(folder, table=TABLE):
    """Each token's state is its row of the table."""
    make, types = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [make.make_tensor_value_info("input_ids", types.INT64, ["texts", "tokens"])],
        [make.make_tensor_value_info("states", types.FLOAT, ["texts", "tokens", 3])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(exist_ok=True)
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path / "colours")


def encoder(spec):
    return tclf.create("encoders", str(spec))


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_folder_gives_the_mean_of_the_tokens_at_length_1(folder):
    assert encoder(folder)(["red green", "blue"]) == pytest.approx(
        np.array([[0.6, 0.8, 0], [0, 0, 1]])
    )
    assert encoder(f"{folder}:tokens=2")(["red green blue"])[0] == pytest.approx([0.6, 0.8, 0])
    assert encoder(folder)([]).shape == (0, 3)
    tclf.testing.check(encoder(folder))


def test_the_opening_weighs_early_tokens_more(folder):
    [[_, opening]] = encoder(folder).facets(["start red green"])
    expected = np.array([3, 4 * np.exp(-1 / 1.5), 0])
    assert opening == pytest.approx(expected / np.linalg.norm(expected))


def test_a_model_may_state_its_pooling(folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    assert encoder(folder)(["green red"]).tolist() == [[0, 1, 0]]


def test_a_pinned_encoder_refuses_other_weights(folder):
    pinned = encoder(folder).pinned()
    assert pinned(["red"]).tolist() == [[1, 0, 0]]
    copy = pickle.loads(pickle.dumps(pinned))
    write_model(folder, TABLE[::-1].copy())
    assert encoder(folder).pinned().sha256 != pinned.sha256
    with pytest.raises(tclf.InputError, match="SHA-256"):
        copy(["red"])


def test_what_is_missing_is_named(folder):
    pinned = encoder(folder).pinned()
    (folder / "tokenizer.json").unlink()
    with pytest.raises(tclf.InputError, match=r"Put model\.onnx and tokenizer\.json in that"):
        pinned(["red"])
    shutil.rmtree(folder)
    with pytest.raises(tclf.InputError, match="colours does not exist"):
        pinned(["red"])
    with pytest.raises(tclf.InputError, match="inside the model's folder"):
        encoder("minilm:file=../model.onnx")


def test_a_model_with_code_of_its_own_is_refused(tmp_path):
    from tclf_encoders.torch_runner import TorchRunner

    (tmp_path / "modules.json").write_text('[{"type": "custom.Module"}]')
    with pytest.raises(tclf.InputError, match=r"custom\.Module"):
        TorchRunner(tmp_path, 256, None)


def test_an_exported_encoder_runs_without_tclf(folder, tmp_path):
    (tmp_path / "packed").mkdir()
    assert "onnxruntime" in encoder(folder).export(tmp_path / "packed")[0]
    shutil.rmtree(folder)
    code = "import sys; sys.modules['tclf'] = None; import packed; "
    code += "print(packed.encoder.facets(['blue'])[0, 0].tolist())"
    assert python(code, PYTHONPATH=str(tmp_path)).stdout == "[0.0, 0.0, 1.0]\n"


def test_minilm_knows_meaning_and_ignores_neighbours():
    minilm = encoder("minilm")
    texts = ["My parcel never arrived", "The delivery is missing", "I forgot my password"]
    vectors = minilm(texts)
    assert vectors.shape == (3, 384)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.25
    assert np.array_equal(minilm(texts[1:2])[0], vectors[1])
    tclf.testing.check(minilm)


def test_offline_the_error_says_what_to_put_where_and_that_works(tmp_path):
    from tclf_encoders.files import cache_folder

    minilm = encoder("minilm").pinned()
    code = "import tclf; print(tclf.create('encoders', 'minilm')(['hello']).shape)"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    error = python(code, **offline).stderr.splitlines()[-1]
    assert "onnx/model_quantized.onnx and tokenizer.json from https://huggingface.co/" in error
    place = error.rpartition(" into ")[2].rstrip(".")
    shutil.copytree(cache_folder(minilm.model, minilm.revision), place)
    assert python(code, **offline).stdout == "(1, 384)\n"


def test_minilm_lifts_the_sample_and_is_recorded_and_exported(tmp_path):
    sample = tclf.read("sample")
    texts, labels = list(sample.texts), sample.labels.decode()
    words = tclf.TextClassifier(auto=True).fit(texts[::3], labels[::3])
    blend = tclf.TextClassifier(encoder="minilm").fit(texts[::3], labels[::3])
    new = texts[1::3], labels[1::3]
    assert blend.score(*new) > words.score(*new) + 0.1

    blend.save(tmp_path / "model.tclf")
    with zipfile.ZipFile(tmp_path / "model.tclf") as file:
        recorded = json.loads(file.read("model.json"))["meaning"]["encoder"]["parameters"]
    assert (len(recorded["revision"]), len(recorded["sha256"])) == (40, 64)

    tclf.load(tmp_path / "model.tclf").export(tmp_path / "package", "router")
    code = "import sys; sys.modules['tclf'] = sys.modules['huggingface_hub'] = None; "
    code += f"import router; print([one['label'] for one in router.predict({new[0][:40]!r})])"
    answers = python(code, PYTHONPATH=str(tmp_path / "package"))
    assert answers.stdout.strip() == str(blend.predict(new[0][:40]).tolist()), answers.stderr
