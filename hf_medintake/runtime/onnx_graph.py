"""Writing an ONNX graph, and opening it in ONNX Runtime.

The `onnx` package takes longer to import than a whole prediction takes to run, so the few messages
that a graph needs are encoded here. Field numbers are those of `onnx.proto`.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import onnxruntime

Value = str | np.ndarray  # The name of an input or of an operator's output; or a constant

_IR_VERSION, _OPSETS = 8, {"": 18, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
FLOAT, INT32 = _ELEMENT_TYPES["float32"], _ELEMENT_TYPES["int32"]
_INT, _STRING, _GRAPH, _INTS = 2, 3, 5, 7


class Graph:
    """`graph.Add(x, bias)` adds a node for that ONNX operator, and returns its output's name."""

    def __init__(self) -> None:
        self.inputs: dict[str, type] = {}
        self.outputs: dict[str, str] = {}
        self._fields: list[bytes] = []

    def input(self, name: str, dtype: type) -> str:
        self.inputs[name] = dtype
        return name

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *inputs, **attributes: self.node(operator, *inputs, **attributes)[0]

    def node(
        self, operator: str, *inputs: Value, outputs: int = 1, **attributes: object
    ) -> list[str]:
        """For an operator with several outputs. An input of "" is left out."""
        sources = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"{operator}_{len(self._fields)}_{index}" for index in range(outputs)]
        self._fields.append(_node(operator, sources, results, **attributes))
        return results

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._fields)}"
        tensor = _field(1, *array.shape) + _field(2, _ELEMENT_TYPES[array.dtype.name])
        self._fields.append(_field(5, tensor + _field(8, name) + _field(9, array.tobytes())))
        return name

    def open(self) -> onnxruntime.InferenceSession:
        return _session(self._encoded(self.inputs, self.outputs))

    def open_loop(
        self, each: Sequence[str], outputs: Sequence[str]
    ) -> onnxruntime.InferenceSession:
        """Runs the graph many times in one call, so that it needs the GIL only once.

        The input `{name}[]`, for each name in `each`, is a list of arrays; so is each output.
        """
        body = self._encoded(each, outputs)
        sources, results = [f"{name}[]" for name in each], [f"{name}[]" for name in outputs]
        inputs = [_value_info(f"{name}[]", self.inputs[name], is_list=True) for name in each]
        inputs += [_value_info(*shared) for shared in self.inputs.items() if shared[0] not in each]
        return _session(
            _node("SequenceMap", sources, results, body=body)
            + _field(2, "loop")
            + _field(11, *inputs)
            + _field(12, *(_value_info(name, np.float32, is_list=True) for name in results))
        )

    def _encoded(self, inputs: Iterable[str], outputs: Iterable[str]) -> bytes:
        fields = [*self._fields, _field(2, "medintake")]
        fields += [_field(11, _value_info(name, self.inputs[name])) for name in inputs]
        for name in outputs:
            fields.append(_node("Identity", [self.outputs[name]], [name]))
            fields.append(_field(12, _value_info(name, np.float32)))
        return b"".join(fields)


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # In case it was imported before this package.
    options = onnxruntime.SessionOptions()
    # The matrices are too small to split: cores are better used on a batch each.
    options.intra_op_num_threads = 1
    # A plan is kept for each input shape, and shapes vary without end.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    opsets = (_field(1, domain) + _field(2, version) for domain, version in _OPSETS.items())
    model = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, *opsets)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _node(operator: str, inputs: list[str], outputs: list[str], **attributes: object) -> bytes:
    domain, _, name = operator.rpartition(".")
    node = _field(1, *inputs) + _field(2, *outputs) + _field(4, name) + _field(7, domain)
    return _field(1, node + _field(5, *map(_attribute, attributes, attributes.values())))


def _value_info(name: str, dtype: type, *, is_list: bool = False) -> bytes:
    tensor = _field(1, _field(1, _ELEMENT_TYPES[np.dtype(dtype).name]))
    return _field(1, name) + _field(2, _field(4, _field(1, tensor)) if is_list else tensor)


def _attribute(name: str, value: object) -> bytes:
    if isinstance(value, bytes):
        return _field(1, name) + _field(6, value) + _field(20, _GRAPH)
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, _INTS)
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, _INT)
    return _field(1, name) + _field(4, str(value)) + _field(20, _STRING)


def _field(number: int, *values: int | str | bytes) -> bytes:
    """A Protocol Buffers field, once for each value."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
