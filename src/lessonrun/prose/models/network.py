"""Run a model on a batch of texts: by transformers, or by ONNX Runtime if it is an ONNX file."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lessonrun.files import storable
from lessonrun.prose.models.hub import ModelFiles

Array = NDArray[Any]
Head = Literal["AutoModel", "AutoModelForSequenceClassification"]
_Run = Callable[[Mapping[str, Array]], Array]

_MOST_TOKENS = 320


class Network:
    """A model and its tokenizer. The weights are loaded when they are first needed."""

    def __init__(self, files: ModelFiles, head: Head) -> None:
        self.config: dict[str, Any] = json.loads(files.config.read_text(encoding="utf-8"))
        self.files, self._head = files, head
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.enable_padding(pad_id=self.config.get("pad_token_id") or 0)
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._lock = threading.RLock()
        self._run: _Run | None = None

    def run(self, texts: Sequence[tuple[str, ...]]) -> Array:
        """Return the model's output for each text, or pair of texts."""
        inputs = [tuple(map(storable, one)) if one[1:] else storable(one[0]) for one in texts]
        rows = self._tokenizer.encode_batch(inputs)
        columns = {
            "input_ids": np.array([row.ids for row in rows]),
            "attention_mask": np.array([row.attention_mask for row in rows]),
        }
        if self.config.get("type_vocab_size", 0) > 1:
            columns["token_type_ids"] = np.array([row.type_ids for row in rows])
        with self._lock:  # One batch already uses every core.
            return self.load()(columns)

    def load(self) -> _Run:
        with self._lock:
            if self._run is None:
                is_onnx = self.files.weights.suffix == ".onnx"
                self._run = (
                    _by_onnx(self.files) if is_onnx else _by_transformers(self.files, self._head)
                )
            return self._run


def _by_onnx(files: ModelFiles) -> _Run:
    import onnxruntime

    session = onnxruntime.InferenceSession(files.weights, providers=["CPUExecutionProvider"])

    def run(columns: Mapping[str, Array]) -> Array:
        zeros = np.zeros_like(columns["input_ids"])
        feed = {one.name: columns.get(one.name, zeros) for one in session.get_inputs()}
        return np.asarray(session.run(None, feed)[0])

    return run


def _by_transformers(files: ModelFiles, head: Head) -> _Run:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Where the processor has it, bfloat16 is about four times as quick. int8 costs accuracy.
    features = torch.cpu.get_capabilities()
    has_bfloat = features.get("avx512_bf16") or features.get("amx_bf16")
    model = getattr(transformers, head).from_pretrained(
        files.config.parent,
        dtype=torch.bfloat16 if has_bfloat else torch.float32,
        local_files_only=True,
    )
    for layer in model.modules():
        if hasattr(layer, "pos_ebd_size"):
            layer.register_forward_pre_hook(_only_distances_in_reach, with_kwargs=True)

    def run(columns: Mapping[str, Array]) -> Array:
        with torch.inference_mode():
            output = model(**{name: torch.from_numpy(one) for name, one in columns.items()})[0]
        return np.asarray(output.float())

    return run


def _only_distances_in_reach(layer: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """Hand a DeBERTa layer only the distances between tokens that a text this short can have.

    Otherwise it works through all 512 for every batch, which takes longer than the text does.
    """
    if (table := kwargs.get("rel_embeddings")) is not None:
        middle = len(table) // 2
        layer.pos_ebd_size = reach = min(args[0].shape[1], middle)
        kwargs["rel_embeddings"] = table[middle - reach : middle + reach]
    return args, kwargs
