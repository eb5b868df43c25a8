"""Lay out a BERT, RoBERTa or DistilBERT classifier as an 8-bit ONNX graph, from its weights.

Exporting with PyTorch gives the same network, but makes every user install several gigabytes.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]
ARCHITECTURES = {
    f"{family}ForSequenceClassification"
    for family in ("Bert", "DistilBert", "Roberta", "XLMRoberta")
}
RUNTIME = "com.microsoft"  # ONNX Runtime's own operators.
STEP, ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)  # [-1, 1] as a byte.

# What the other families, and BERT's oldest checkpoints, call the same weights.
RENAMES = {
    r"^(bert|distilbert|roberta)\.": "",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
    r"^(pre_classifier|classifier\.dense)\.": "pooler.dense.",
    r"^classifier\.out_proj\.": "classifier.",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}


def can_build(config: Mapping[str, Any]) -> bool:
    return (
        not ARCHITECTURES.isdisjoint(config.get("architectures") or ())
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def first_position(config: Mapping[str, Any]) -> int:
    """RoBERTa numbers its positions from just past the padding token's id."""
    return (
        int(config.get("pad_token_id", 1)) + 1
        if "Roberta" in str(config.get("architectures"))
        else 0
    )


def build(config: Mapping[str, Any], weights: Weights) -> bytes:
    """A model from `input_ids` and `attention_mask`, padded on the right, to `logits`."""
    graph = _Graph(weights, config.get("layer_norm_eps", 1e-12))
    distilled = "n_layers" in config
    layers = config["n_layers" if distilled else "num_hidden_layers"]
    heads = config["n_heads" if distilled else "num_attention_heads"]
    mask = graph.add("Cast", "attention_mask", to=TensorProto.INT32)
    states = graph.embed(first_position(config))
    for layer in range(layers):
        # The head reads only the first token, so the last layer works on no other.
        last = layer == layers - 1
        queries = graph.add("Gather", states, np.array([0]), axis=1) if last else states
        states = graph.layer(f"encoder.layer.{layer}", queries, states, mask, heads)
    pooled = graph.exact(graph.add("Flatten", states), "pooler.dense")
    return graph.finish(
        graph.exact(graph.add("Relu" if distilled else "Tanh", pooled), "classifier")
    )


class _Graph:
    def __init__(self, weights: Weights, epsilon: float) -> None:
        self.weights = {_rename(name): np.asarray(w, np.float32) for name, w in weights.items()}
        self.epsilon = epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append a node, whose inputs are earlier outputs or constants, and name its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def embed(self, first: int) -> str:
        table = self.weights["embeddings.position_embeddings.weight"][first:]
        table = table + self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        positions = self.add("CumSum", "attention_mask", np.array(1), exclusive=1)
        words = self.add("Gather", self.weights["embeddings.word_embeddings.weight"], "input_ids")
        return self.norm(words, self.add("Gather", table, positions), "embeddings.LayerNorm")

    def layer(self, name: str, queries: str, states: str, mask: str, heads: int) -> str:
        attended = self.add(
            "MultiHeadAttention",
            self.linear(queries, f"{name}.attention.self.query"),
            self.linear(states, f"{name}.attention.self.key"),
            self.linear(states, f"{name}.attention.self.value"),
            "",
            mask,
            num_heads=heads,
            domain=RUNTIME,
        )
        attended = self.linear(attended, f"{name}.attention.output.dense")
        states = self.norm(attended, queries, f"{name}.attention.output.LayerNorm")
        wide = self.add("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=RUNTIME)
        narrow = self.linear(wide, f"{name}.output.dense")
        return self.norm(narrow, states, f"{name}.output.LayerNorm")

    def norm(self, values: str, skip: str, name: str) -> str:
        inputs = (values, skip, *self._pair(name))
        return self.add("SkipLayerNormalization", *inputs, epsilon=self.epsilon, domain=RUNTIME)

    def exact(self, values: str, name: str) -> str:
        return self.add("Gemm", values, *self._pair(name), transB=1)

    def linear(self, values: str, name: str) -> str:
        """An 8-bit product, with a scale for each token and for each output.

        One scale for the whole input, as ONNX Runtime's quantiser gives it, triples the error and
        lets one text change the scores of the others in its batch.
        """
        weight, bias = self._pair(name)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        packed = np.rint(weight.T / scales).astype(np.int8)
        peaks = self.add("ReduceMax", self.add("Abs", values), axes=[-1])
        tokens = self.add("QuantizeLinear", self.add("Div", values, peaks), STEP, ZERO)
        inputs = (tokens, packed, STEP, scales, ZERO)
        product = self.add("MatMulIntegerToFloat", *inputs, domain=RUNTIME)
        return self.add("Add", self.add("Mul", product, peaks), bias)

    def finish(self, logits: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
            for name in ("input_ids", "attention_mask")
        ]
        output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["texts", "classes"])
        graph = helper.make_graph(self.nodes, "classifier", inputs, [output], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())

    def _pair(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def _rename(name: str) -> str:
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name
