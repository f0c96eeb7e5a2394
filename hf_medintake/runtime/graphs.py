"""The models' layers as ONNX graphs, built from a checkpoint's weights at each load.

Tests hold them to the PyTorch layers. Padding only ever adds zeros at the end of a sum, so it
cannot change a result's last bit.
"""

from itertools import count, takewhile

import numpy as np

from ..model.decoding_drug_use import LABEL_COUNT, SPAN_KINDS, STATUSES, TAG_COUNT
from ..model.relations_drug_use import OWN_MARK, ROW_OF_RELATION
from .onnx_graph import FLOAT, INT32, Graph
from .quantization import PINS, QuantizedLSTM, spread_over_pins

Weights = dict[str, np.ndarray]

# The kernel for a product with a single row adds in an order that depends on the padding.
FEWEST_ROWS = 2
READING_INPUTS = ("post", "before", "after", "slots", "place")
_CHARACTERS = "medintake.words.char_cnn."


def filter_widths(weights: Weights) -> list[int]:
    """The widths of the char-CNN's filters; none if the model has no char-CNN."""
    names = takewhile(weights.__contains__, (f"{_CHARACTERS}filters.{n}.weight" for n in count()))
    return [
        weights[name].shape[1] // weights[f"{_CHARACTERS}embeddings.weight"].shape[1]
        for name in names
    ]


def word_graph(weights: Weights) -> Graph:
    """`WordEncoder`: `embeddings` (words, size), `windows` (words, places, bytes) -> `vectors`."""
    graph = Graph()
    vectors = graph.input("embeddings", np.float32)
    windows = graph.Cast(graph.input("windows", np.uint8), to=INT32)
    if widths := filter_widths(weights):
        characters = weights[f"{_CHARACTERS}embeddings.weight"]
        window_size = max(widths) * characters.shape[1]
        filters = [weights[f"{_CHARACTERS}filters.{n}.weight"].T for n in range(len(widths))]
        # A narrow filter is a wide one that ignores the start of its window.
        widened = np.hstack([np.pad(f, [(window_size - len(f), 0), (0, 0)]) for f in filters])
        biases = np.hstack([weights[f"{_CHARACTERS}filters.{n}.bias"] for n in range(len(widths))])
        embedded = graph.Reshape(graph.Gather(characters, windows), _ints(0, 0, -1))
        strongest = graph.ReduceMax(graph.MatMul(embedded, widened), _ints(1), keepdims=0)
        features = graph.Add(strongest, biases)
        gate = graph.Sigmoid(_linear(graph, features, weights, "medintake.words.highway.gate"))
        new = graph.Relu(_linear(graph, features, weights, "medintake.words.highway.transform"))
        features = graph.Add(features, graph.Mul(gate, graph.Sub(new, features)))
        vectors = graph.Concat(features, vectors, axis=1)
    if "medintake.words.projection.weight" in weights:
        vectors = graph.MatMul(vectors, weights["medintake.words.projection.weight"].T)
    graph.outputs["vectors"] = vectors
    return graph


def classifier_graph(weights: Weights, lstm: QuantizedLSTM) -> Graph:
    """`PostEncoder` and the classifier: the inputs of `_lstm` -> `probabilities`, `posts`.

    `last_state`, `last_cell` and `_attend`'s `mass` and `shift` let a long post be read in parts.
    """
    graph = Graph()
    states, state, cell = _lstm(graph, lstm)
    if "medintake.posts.attention.domain.weight" in weights:
        perceptron = _on_states(weights, "medintake.posts.attention.perceptron")
        keys = graph.Tanh(graph.MatMul(states, perceptron))
        scores = graph.MatMul(keys, weights["medintake.posts.attention.domain.weight"].T)
        posts, mass, shift = _attend(graph, states, scores, lstm)
        graph.outputs["mass"] = mass
        graph.outputs["shift"] = shift
    else:
        posts = graph.Flatten(graph.Transpose(state, perm=[1, 0, 2]))
    graph.outputs["posts"] = posts
    graph.outputs["last_state"] = state
    graph.outputs["last_cell"] = cell
    logits = graph.MatMul(posts, spread_over_pins(weights["classifier.weight"].T))
    graph.outputs["probabilities"] = graph.Softmax(graph.Add(logits, weights["classifier.bias"]))
    return graph


def drug_use_graph(weights: Weights, lstm: QuantizedLSTM) -> Graph:
    """`MedIntakeForDrugUse.judge`: the inputs of `_lstm` -> the fields of `Probabilities`.

    Further inputs: the `post` of each reading; its relations `before` and `after` (readings,
    steps); the `slots` (posts, `FEWEST_ROWS` or more), which list each post's readings; and each
    reading's `place` among those. `tags` is (readings, steps, span kinds, tags).
    """
    graph = Graph()
    states, _, _ = _lstm(graph, lstm)
    post, before, after, slots, place = (graph.input(name, np.int32) for name in READING_INPUTS)

    def weighted_mean(shares: str) -> str:
        """By slots, so that the states are not copied for each drug."""
        totals = graph.Flatten(graph.MatMul(graph.Gather(shares, slots), states), axis=2)
        return _mean(graph, graph.Gather(totals, place), lstm)[0]

    drug = weighted_mean(graph.Cast(graph.Equal(before, np.array(OWN_MARK, np.int32)), to=FLOAT))
    key = graph.MatMul(drug, spread_over_pins(weights["heads.key.weight"].T))
    keys = graph.Gather(graph.MatMul(states, _on_states(weights, "heads.perceptron")), post)
    for side, relations in (("before", before), ("after", after)):
        table = weights[f"relations.{side}.weight"][ROW_OF_RELATION]
        keys = graph.Add(keys, graph.Gather(table, relations))
    keys = graph.Tanh(graph.Add(keys, graph.Unsqueeze(key, _ints(1))))
    scores = graph.Flatten(graph.MatMul(keys, weights["heads.domain.weight"].T))
    is_real = graph.Gather(graph.Flatten(_pin(graph, states, lstm)), post)
    attended = weighted_mean(_odds(graph, graph.Mul(scores, is_real))[0])

    summary = np.vstack([*map(spread_over_pins, np.split(weights["heads.summary.weight"].T, 2))])
    joined = graph.MatMul(graph.Concat(drug, attended, axis=1), summary)
    hidden = graph.Relu(graph.Add(joined, weights["heads.summary.bias"]))
    answers = _linear(graph, hidden, weights, "heads.answers")
    parts = graph.node("Split", answers, _ints(len(STATUSES), LABEL_COUNT, 2), outputs=3, axis=1)
    for name, logits in zip(("status", "label", "reaction"), parts, strict=True):
        graph.outputs[name] = graph.Softmax(logits)
    tags = _linear(graph, keys, weights, "heads.tags")
    graph.outputs["tags"] = graph.Softmax(
        graph.Reshape(tags, _ints(0, 0, len(SPAN_KINDS), TAG_COUNT))
    )
    return graph


def _lstm(graph: Graph, lstm: QuantizedLSTM) -> tuple[str, str, str]:
    """The states (posts, steps, 2 × units), which are 0 at padding, and the last state and cell.

    Inputs: `vectors` (distinct words, size), `rows` (steps, posts), `lengths` (posts), and the
    initial `state` and `cell` (2, 1, units).
    """
    vectors = graph.Gather(graph.input("vectors", np.int8), graph.input("rows", np.int32))
    lengths = graph.input("lengths", np.int32)
    shape = graph.Concat(graph.Shape(lengths), _ints(1), axis=0)
    starts = [graph.Expand(graph.input(name, np.float32), shape) for name in ("state", "cell")]
    zero_points = np.zeros(lstm.input_scales.shape, np.int8)
    states, state, cell = graph.node(
        "com.microsoft.DynamicQuantizeLSTM",
        *(graph.Cast(vectors, to=FLOAT), lstm.input_weights, lstm.state_weights, lstm.biases),
        *(lengths, *starts, ""),
        *(lstm.input_scales, zero_points, lstm.state_scales, zero_points),
        outputs=3,
        direction="bidirectional",
        hidden_size=lstm.state_weights.shape[1],
    )
    return graph.Reshape(graph.Transpose(states, perm=[2, 0, 1, 3]), _ints(0, 0, -1)), state, cell


def _attend(graph: Graph, states: str, scores: str, lstm: QuantizedLSTM) -> tuple[str, str, str]:
    """The states' mean by the softmax of `scores`, whose denominator is `mass × exp(shift)`."""
    odds, shift = _odds(graph, graph.Flatten(scores))
    row = graph.Unsqueeze(odds, _ints(1))
    totals = graph.MatMul(graph.Concat(*[row] * FEWEST_ROWS, axis=1), states)
    return *_mean(graph, graph.Gather(totals, np.array(0), axis=1), lstm), shift


def _odds(graph: Graph, scores: str) -> tuple[str, str]:
    """Padding scores 0. So that it changes nothing, the shift is never below that."""
    shift = graph.Relu(graph.ReduceMax(scores, _ints(1)))
    return graph.Exp(graph.Sub(scores, shift)), shift


def _mean(graph: Graph, total: str, lstm: QuantizedLSTM) -> tuple[str, str]:
    """From a weighted sum of states. Also gives the sum of the weights; with none, both are 0."""
    mass = graph.Max(_pin(graph, total, lstm), np.array(np.finfo(np.float32).tiny))
    return graph.Div(total, mass), mass


def _pin(graph: Graph, states: str, lstm: QuantizedLSTM) -> str:
    """The unit that is 1 at each real word and 0 at padding."""
    return graph.Gather(states, _ints(lstm.state_weights.shape[1] - PINS), axis=-1)


def _on_states(weights: Weights, layer: str) -> np.ndarray:
    """A layer's matrix, with its bias as the weights of the unit that is 1 at each real word."""
    matrix = spread_over_pins(weights[f"{layer}.weight"].T)
    matrix[-PINS] = weights[f"{layer}.bias"]
    return matrix


def _linear(graph: Graph, inputs: str, weights: Weights, layer: str) -> str:
    return graph.Add(graph.MatMul(inputs, weights[f"{layer}.weight"].T), weights[f"{layer}.bias"])


def _ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)
