"""An encoder that is a model on the Hugging Face Hub, or in a folder."""

import json
import re
import shutil
import threading
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import tclf
from tclf_encoders import files

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_loading = threading.Lock()
_EXPORTED = '''"""The model's encoder."""

from pathlib import Path

from .onnx_runner import OnnxRunner

encoder = OnnxRunner(Path(__file__).parent, {file!r}, {tokens!r}, {pooling!r})
'''


class Located(NamedTuple):
    folder: Path
    names: list[str]
    """The files that decide the vectors. An ONNX graph comes first."""
    library: Literal["onnx", "sentence-transformers"]
    revision: str | None
    sha256: str


class Pretrained(tclf.Encoder):
    """Any ONNX or sentence-transformers model, by its name on the Hub or its folder.

    OWNER/NAME or FOLDER alone is short for pretrained:model=OWNER/NAME.
    """

    model: str = ""
    file: str | None = None
    revision: str | None = None
    sha256: str | None = None
    tokens: tclf.Count = 256
    pooling: Literal["mean", "first"] | None = None
    library: Literal["onnx", "sentence-transformers"] | None = None
    device: str | None = None

    @property
    def threaded(self) -> bool:  # type: ignore[override]
        return self.library == "onnx"

    def check_params(self) -> None:
        super().check_params()
        if self.file and (Path(self.file).is_absolute() or ".." in Path(self.file).parts):
            raise tclf.InputError(f"file must lie inside the model's folder, not {self.file!r}.")

    def __call__(self, texts: list[str]) -> Any:
        return self.facets(texts)[:, 0]

    def facets(self, texts: list[str]) -> Any:
        if not len(texts):
            return self.facets([""])[:0]
        with _loading:
            if "_runner" not in vars(self):
                self._runner = self._load()
        return self._runner.facets(list(texts))

    def __getstate__(self) -> dict[str, Any]:
        return self.get_params()

    def set_params(self, **params: Any) -> Self:
        vars(self).pop("_runner", None)
        return super().set_params(**params)

    def pinned(self) -> Self:
        found = self._locate()
        exact: dict[str, Any] = {
            "library": found.library,
            "revision": found.revision,
            "sha256": found.sha256,
        }
        if found.library == "onnx":
            exact |= {"file": found.names[0], "pooling": self._pooling(found.folder)}
        if not found.revision:
            exact["model"] = str(found.folder.resolve())
        return type(self)(**self.get_params() | exact)

    def export(self, folder: Path) -> list[str]:
        from tclf_encoders import onnx_runner

        found = self._locate()
        if found.library != "onnx":
            raise tclf.InputError(
                f"The encoder {self.model} runs on sentence-transformers, and cannot be exported. "
                "Train with an ONNX model, or with --distill."
            )
        for name in found.names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(found.folder / name, folder / name)
        shutil.copyfile(onnx_runner.__file__, folder / "onnx_runner.py")
        pooling = self._pooling(found.folder)
        opening = _EXPORTED.format(file=found.names[0], tokens=self.tokens, pooling=pooling)
        (folder / "__init__.py").write_text(opening, "utf-8")
        return onnx_runner.REQUIREMENTS

    def _load(self) -> Any:
        found = self._locate()
        if found.library == "onnx":
            from tclf_encoders.onnx_runner import OnnxRunner

            pooling = self._pooling(found.folder)
            return OnnxRunner(found.folder, found.names[0], self.tokens, pooling)
        from tclf_encoders.torch_runner import TorchRunner

        return TorchRunner(found.folder, self.tokens, self.device)

    def _pooling(self, folder: Path) -> str:
        if self.pooling or not (folder / files.POOLING).is_file():
            return self.pooling or "mean"
        stated = json.loads((folder / files.POOLING).read_bytes())
        first = stated.get("pooling_mode_cls_token") or stated.get("pooling_mode") == "cls"
        return "first" if first else "mean"

    def _locate(self) -> Located:
        """ONNX comes first, since it needs no PyTorch."""
        wants_torch = self.library == "sentence-transformers" or self.device
        if not wants_torch:
            graphs = [self.file] if self.file else files.ONNX_FILES
            patterns = [*(f"{name}*" for name in graphs), files.TOKENIZER, files.POOLING]
            if found := self._find("onnx", patterns, partial(files.onnx_files, file=self.file)):
                return found
            if self.library or self.file:
                raise self._missing("its files are not all there")
        if not find_spec("sentence_transformers"):
            cause = (
                "needs" if wants_torch else "has no model.onnx with a tokenizer.json, so it needs"
            )
            raise tclf.InputError(
                f"The encoder {self.model} {cause} sentence-transformers. Install that with "
                "`pip install sentence-transformers`, or name an ONNX file with :file=PATH."
            )
        if found := self._find("sentence-transformers", files.TORCH_PATTERNS, files.torch_files):
            return found
        raise self._missing("it has neither ONNX nor safetensors weights")

    def _find(self, library: Any, patterns: list[str], listing: files.Listing) -> Located | None:
        folder, revision = Path(self.model).expanduser(), None
        if not self.model:
            raise tclf.InputError("Name the encoder's model, as in pretrained:model=OWNER/NAME.")
        if not folder.is_dir():
            if not _HUB_NAME.fullmatch(self.model):
                raise tclf.InputError(
                    f"The encoder's folder {self.model} does not exist. Put the model there."
                )
            try:
                folder = files.fetch(self.model, self.revision, patterns, listing)
            except files.Unreachable as cause:
                raise self._missing(str(cause)) from None
            revision = folder.name
        if not (names := listing(folder)):
            return None
        sha256 = files.checksum(folder, names)
        if self.sha256 not in (None, sha256):
            raise tclf.InputError(
                f"The files in {folder} are not those of the encoder that was asked for: their "
                f"SHA-256 is {sha256[:12]}…, not {str(self.sha256)[:12]}…. Restore them or, if "
                "they were downloaded, delete them. With other files, train the model again."
            )
        return Located(folder, names, library, revision, sha256)

    def _missing(self, cause: str) -> tclf.InputError:
        wanted = f"{self.file or files.ONNX_FILES[0]} and {files.TOKENIZER}"
        if self.library == "sentence-transformers":
            wanted = "all the files"
        source = f"https://huggingface.co/{self.model}/tree/{self.revision or 'main'}"
        if Path(self.model).expanduser().is_dir():
            remedy = f"Put {wanted} in that folder."
        elif self.revision and re.fullmatch("[0-9a-f]{40}", self.revision):
            place = files.cache_folder(self.model, self.revision)
            remedy = f"Without a network, copy {wanted} from {source} into {place}."
        else:
            remedy = (
                f"Check the name. Without a network, copy {wanted} from {source} into a folder, "
                "and give that folder as the encoder."
            )
        return tclf.InputError(f"Cannot get the encoder {self.model} ({cause}). {remedy}")


class MiniLM(Pretrained):
    """all-MiniLM-L6-v2 in 8 bits, for English. Its first use downloads 23 MB."""

    citation = "Reimers & Gurevych 2019; Wang et al. 2020"

    model: str = "Xenova/all-MiniLM-L6-v2"
    file: str | None = "onnx/model_quantized.onnx"
    revision: str | None = "751bff37182d3f1213fa05d7196b954e230abad9"
    sha256: str | None = "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8"
    pooling: Literal["mean", "first"] | None = "mean"
    library: Literal["onnx", "sentence-transformers"] | None = "onnx"
