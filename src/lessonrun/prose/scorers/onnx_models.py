"""Local embedding and entailment models, from the model hub or from a folder."""

import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lessonrun.files import cache_folder, write_atomic

Vector = NDArray[np.float32]

_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 320


def _find(model: str, names: Sequence[str]) -> Path:
    """Return the first of a model's files that exists, looking on disk before the network."""
    if Path(model).is_dir():
        for name in names:
            if Path(model, name).is_file():
                return Path(model, name)
        raise FileNotFoundError(f"the folder has no {' or '.join(names)}")
    failure: Exception | None = None
    for offline in (True, False):
        for name in names:
            try:
                return Path(hf_hub_download(model, name, local_files_only=offline))
            except Exception as error:  # The hub's errors come from several HTTP libraries.
                failure = error
    raise FileNotFoundError(f"it is no folder, and the hub gave no {names[0]}") from failure


def _convert_to_onnx(weights: Path, config: dict[str, Any]) -> Path:
    """Convert safetensors weights to a cached ONNX file, and return its path."""
    from lessonrun.prose.scorers import bert_graph

    if config.get("model_type") not in bert_graph.ARCHITECTURES:
        raise ValueError(f"it has no ONNX file, and {config.get('model_type')} cannot be converted")
    stamp = f"{weights.resolve()} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    path = cache_folder() / "onnx" / f"{hashlib.sha256(stamp.encode()).hexdigest()[:24]}.onnx"
    if not path.exists():
        write_atomic(path, bert_graph.build(weights, config))
    return path


class _Encoder:
    def __init__(self, model: str) -> None:
        self.config = json.loads(_find(model, ["config.json"]).read_text(encoding="utf-8"))
        self._tokenizer = Tokenizer.from_file(str(_find(model, ["tokenizer.json"])))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        graph = _find(model, [*_ONNX_FILES, "model.safetensors"])
        if graph.suffix != ".onnx":
            graph = _convert_to_onnx(graph, self.config)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, text: str, pair: str | None = None) -> Vector:
        """Run the model on one text or pair.

        Texts are not batched: with padding, a verdict could depend on the other texts in the batch.
        """
        encoded = self._tokenizer.encode(
            _replace_surrogates(text), pair and _replace_surrogates(pair)
        )
        has_segments = self.config.get("type_vocab_size", 0) > 1
        columns = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids if has_segments else [0] * len(encoded.ids),
        }
        feed = {
            needed.name: np.array([columns[needed.name]], dtype=np.int64)
            for needed in self._session.get_inputs()
        }
        output: Vector = self._session.run(None, feed)[0][0]
        return output


def _replace_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()


class Embedder:
    """A model that turns a text into a vector of its meaning."""

    def __init__(self, model: str) -> None:
        self._encoder = _Encoder(model)
        self.embed = lru_cache(maxsize=2**15)(self._embed)

    def _embed(self, text: str) -> Vector:
        """Return the mean of the text's token vectors, scaled to length 1."""
        mean: Vector = self._encoder.run(text).mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))


class Entailer:
    """A model that says whether one text follows from another, or contradicts it."""

    def __init__(self, model: str) -> None:
        self._encoder = _Encoder(model)
        labels = {name.lower(): int(at) for at, name in self._encoder.config["id2label"].items()}
        if not labels.keys() >= {"entailment", "contradiction"}:
            raise ValueError("it is not an entailment model: its labels are " + ", ".join(labels))
        self._order = [labels["entailment"], labels["contradiction"]]
        self.weigh = lru_cache(maxsize=2**17)(self._weigh)

    def _weigh(self, premise: str, claim: str) -> tuple[float, float]:
        """The probabilities that `premise` entails `claim`, and that it contradicts it."""
        scores = self._encoder.run(premise, claim)
        shares = np.exp(scores - scores.max())
        entails, contradicts = shares[self._order] / shares.sum()
        return float(entails), float(contradicts)
