"""Build an ONNX graph for a BERT or RoBERTa checkpoint that is published only as safetensors.

This spares users PyTorch, which the usual exporters need.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
_OPSET = 20  # The first with Gelu.


class _Graph:
    def __init__(self, weights: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        prefixes = ("bert.", "roberta.")
        self.weights = {
            name.partition(".")[2] if name.startswith(prefixes) else name: value
            for name, value in weights.items()
        }
        self.config = config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input is the name of another node's output, or else a constant."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def dense(self, x: str, name: str) -> str:
        product = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        return self.op("Add", product, self.weights[f"{name}.bias"])

    def norm(self, x: str, name: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def embeddings(self) -> str:
        # RoBERTa numbers its positions from just past the padding token's id.
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        positions = self.op("Add", self.op("CumSum", "attention_mask", 1), first - 1)
        ids = {"word": "input_ids", "position": positions, "token_type": "token_type_ids"}
        vectors = (
            self.op("Gather", self.weights[f"embeddings.{name}_embeddings.weight"], index)
            for name, index in ids.items()
        )
        return self.norm(self.op("Sum", *vectors), "embeddings")

    def layer(self, x: str, name: str, padding: str) -> str:
        heads = self.config["num_attention_heads"]

        def split(part: str, order: list[int]) -> str:
            projected = self.dense(x, f"{name}.attention.self.{part}")
            return self.op(
                "Transpose", self.op("Reshape", projected, [0, 0, heads, -1]), perm=order
            )

        scores = self.op("MatMul", split("query", [0, 2, 1, 3]), split("key", [0, 2, 3, 1]))
        scores = self.op("Div", scores, math.sqrt(self.config["hidden_size"] / heads))
        attention = self.op("Softmax", self.op("Add", scores, padding), axis=-1)
        mixed = self.op("MatMul", attention, split("value", [0, 2, 1, 3]))
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])
        mixed = self.dense(mixed, f"{name}.attention.output.dense")
        x = self.norm(self.op("Add", mixed, x), f"{name}.attention.output")
        wide = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense"))
        return self.norm(
            self.op("Add", self.dense(wide, f"{name}.output.dense"), x), f"{name}.output"
        )

    def output(self) -> str:
        """Add the whole model, and return the name of its output.

        That is class scores if the weights include a classifier, else a vector for each token.
        """
        mask = self.op("Cast", self.op("Unsqueeze", "attention_mask", [1, 2]), to=TensorProto.FLOAT)
        padding = self.op("Mul", self.op("Sub", mask, 1.0), 1e4)
        x = self.embeddings()
        for index in range(self.config["num_hidden_layers"]):
            x = self.layer(x, f"encoder.layer.{index}", padding)
        for pooler, head in (
            ("classifier.dense", "classifier.out_proj"),
            ("pooler.dense", "classifier"),
        ):
            if f"{head}.weight" in self.weights:
                first_token = self.op("Gather", x, 0, axis=1)
                return self.dense(self.op("Tanh", self.dense(first_token, pooler)), head)
        return x

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def build(safetensors: Path, config: Mapping[str, Any]) -> bytes:
    """Return the serialised ONNX model for these weights."""
    graph = _Graph(load_file(safetensors), config)
    output = helper.make_tensor_value_info(graph.output(), TensorProto.FLOAT, None)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "attention_mask", "token_type_ids")
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=9,
    )
    serialised: bytes = model.SerializeToString()
    return serialised
