"""Translates an agent to an ONNX model, following the genome layout of <evocade/network.h>."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from . import _core

if TYPE_CHECKING:
    from .network import Agent, Network

OPSET = helper.make_opsetid("", 17)
LINK_TYPE = np.dtype([("from", np.uint16), ("to", np.uint16), ("weight", np.float32)])
FILTER_SIZE = 3

# The name of a tensor in the graph, or a constant.
Operand = str | ArrayLike


class GraphBuilder:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def _get_name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def add(self, operator: str, *operands: Operand, name: str = "", **attributes: Any) -> str:
        """Appends a node, and returns the name of its output."""
        name = name or f"{operator.lower()}{len(self.nodes)}"
        inputs = [self._get_name(operand) for operand in operands]
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def add_tanh(self, x: str) -> str:
        """Adds evc_tanh's rational function. ONNX's Tanh differs from it by up to 1e-4."""
        x = self.add("Clip", x, -4.97, 4.97)
        square = self.add("Mul", x, x)

        def add_polynomial(*coefficients: float) -> str:
            value: Operand = coefficients[0]
            for coefficient in coefficients[1:]:
                value = self.add("Add", self.add("Mul", value, square), coefficient)
            return str(value)

        numerator = self.add("Mul", x, add_polynomial(1.0, 378.0, 17325.0, 135135.0))
        return self.add("Div", numerator, add_polynomial(28.0, 3150.0, 62370.0, 135135.0))

    def add_activation(self, activation: str, x: str) -> str:
        if activation == "relu":
            return self.add("Relu", x)
        if activation == "tanh":
            return self.add_tanh(x)
        return self.add("Add", self.add("Mul", self.add_tanh(self.add("Mul", x, 2.45)), 0.5), 0.5)

    def add_columns(self, x: str, start: int, end: int) -> str:
        return self.add("Slice", x, [start], [end], [1])


def _add_convolution(
    builder: GraphBuilder, network: "Network", rows: NDArray[np.float32], x: str
) -> str:
    filters = rows[1:].reshape(FILTER_SIZE, FILTER_SIZE, -1, network.conv).transpose(3, 2, 0, 1)
    x = builder.add("Transpose", builder.add("Reshape", x, [0, *network.grid]), perm=[0, 3, 1, 2])
    x = builder.add("Transpose", builder.add("Conv", x, filters, rows[0]), perm=[0, 2, 3, 1])
    return builder.add_activation(network.activation, builder.add("Flatten", x))


def _add_layers(
    builder: GraphBuilder, network: "Network", weights: NDArray[np.float32], x: str
) -> tuple[str, list[str]]:
    """Returns the outputs, and the parts of the next state."""

    def take_rows(input_count: int, neuron_count: int) -> NDArray[np.float32]:
        nonlocal weights
        rows, weights = np.split(weights, [(1 + input_count) * neuron_count])
        return rows.reshape(-1, neuron_count)

    size = network.inputs
    if network.conv:
        height, width, channels = network.grid
        x = _add_convolution(
            builder, network, take_rows(FILTER_SIZE**2 * channels, network.conv), x
        )
        size = (height - FILTER_SIZE + 1) * (width - FILTER_SIZE + 1) * network.conv
    states = []
    for index, neuron_count in enumerate(network.hidden):
        if network.recurrent:
            start = sum(network.hidden[:index])
            state = builder.add_columns("state", start, start + neuron_count)
            x, size = builder.add("Concat", x, state, axis=1), size + neuron_count
        rows = take_rows(size, neuron_count)
        x = builder.add_activation(network.activation, builder.add("Gemm", x, rows[1:], rows[0]))
        size = neuron_count
        if network.recurrent:
            states.append(builder.add("Clip", x, -1.0, 1.0))
    rows = take_rows(size, network.outputs)
    return builder.add("Gemm", x, rows[1:], rows[0]), states


def _add_graph(
    builder: GraphBuilder, network: "Network", genome: bytes, x: str
) -> tuple[str, list[str]]:
    """Returns the outputs, and each neuron's value."""
    node_count, link_count = map(int, np.frombuffer(genome, np.uint32, 2))
    biases = np.frombuffer(genome, np.float32, node_count, offset=8)
    links = np.frombuffer(genome, LINK_TYPE, link_count, offset=8 + biases.nbytes)
    sums: list[str] = []
    values: list[str] = []
    for node in range(node_count):
        incoming = links[links["to"] == network.inputs + node]
        weights = np.zeros((network.inputs + node_count, 1), np.float32)
        weights[incoming["from"], 0] = incoming["weight"]
        sources = [x, *values]
        if np.any(incoming["from"] >= network.inputs + node):
            sources.append(builder.add_columns("state", node, node_count))
        else:
            weights = weights[: network.inputs + node]
        joined = builder.add("Concat", *sources, axis=1)
        sums.append(builder.add("Gemm", joined, weights, biases[node : node + 1]))
        activated = builder.add_activation(network.activation, sums[-1])
        values.append(builder.add("Min", activated, float(_core.graph_limit)))
    return builder.add("Concat", *sums[-network.outputs :], axis=1), values


def build_model(agent: "Agent") -> ModelProto:
    network, builder = agent.network, GraphBuilder()
    x = builder.add("Flatten", "observation")
    if agent.normalization is not None:
        means, inverse_deviations = agent.normalization
        x = builder.add("Mul", builder.add("Sub", x, means), inverse_deviations)
        limit = float(_core.normalized_limit)
        x = builder.add("Clip", x, -limit, limit)
    genome = agent.genome
    if isinstance(genome, bytes):
        x, states = _add_graph(builder, network, genome, x)
    else:
        x, states = _add_layers(builder, network, genome, x)
    builder.add("Identity", x, name="outputs")

    def describe(name: str, *shape: int, element: int = TensorProto.FLOAT) -> Any:
        return helper.make_tensor_value_info(name, element, ["batch", *shape])

    if network.continuous:
        centre, radius = agent._control_scaling or (0.0, 1.0)
        builder.add("Add", builder.add("Mul", builder.add_tanh(x), radius), centre, name="action")
        action = describe("action", network.outputs)
    else:
        offset = agent._first_action
        choice = builder.add("ArgMax", x, name="choice" if offset else "action", axis=1, keepdims=0)
        if offset:
            constant = builder.add("Constant", value_int=offset)
            builder.add("Add", choice, constant, name="action")
        action = describe("action", element=TensorProto.INT64)
    inputs = [describe("observation", *(network.grid or (network.inputs,)))]
    outputs = [action, describe("outputs", network.outputs)]
    if agent.has_memory:
        builder.add("Concat", *states, name="next_state", axis=1)
        state_size = len(states) if network.graph else sum(network.hidden)
        inputs.append(describe("state", state_size))
        outputs.append(describe("next_state", state_size))
    return helper.make_model(
        helper.make_graph(builder.nodes, "agent", inputs, outputs, builder.constants),
        producer_name="evocade",
        opset_imports=[OPSET],
        ir_version=helper.find_min_ir_version_for([OPSET]),
    )
