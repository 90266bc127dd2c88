"""From the nodes of an ONNX model to cases. A node's type names its operator, and its attributes are the keys."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx

from ._arrays import Array
from ._call import ROLE_NAMES
from ._case_folder import Case, top_k_case
from ._library import Error
from ._onnx_differences import follow_specification, in_shape, widened
from ._onnx_model import RUNTIME, Model, inner_nodes

CHECKED_TYPES = re.compile(r"(?i:pool|nms)|Roi|ROI|RoI|NonMaxSuppression|TopK|CropAndResize")
DOMAINS = ("", "ai.onnx", "com.microsoft")
QLINEAR_INPUTS = ["input", "input_scale", "input_zero_point", "output_scale", "output_zero_point"]
# Later opsets only add a type to the nodes that are checked, but the runtime has no kernel of theirs for these.
LAST_OPSET, TYPES_WITHOUT_LATER_KERNELS = 21, ("RoiAlign", "MaxRoiPool", "GlobalLpPool")
INPUT_NAMES = {"X": "input", "I": "indices", "K": "k"}


def _label(node: Any) -> str:
    name = str(node.name or next(iter(node.output), ""))  # Protobuf gives bytes if it is not UTF-8.
    return name if node.op_type in name else f"{name} ({node.op_type})"


def _is_checked(node: Any) -> bool:
    return bool(CHECKED_TYPES.search(node.op_type))


def _uses(node: Any) -> dict[str, str]:
    """The role or the key that each of its inputs stands for, with that input's name."""
    if node.domain not in DOMAINS:
        uses = []
    elif onnx.defs.has(node.op_type):
        uses = [INPUT_NAMES.get(formal.name, formal.name) for formal in onnx.defs.get_schema(node.op_type).inputs]
    else:
        uses = QLINEAR_INPUTS if node.op_type.startswith("QLinear") else ["input"]
    return {use: name for use, name in zip(uses, node.input, strict=False) if name}


def uses_of_inputs(model: Model) -> dict[str, str]:
    return {name: use for node in filter(_is_checked, model.graph.node) for use, name in _uses(node).items()}


def in_subgraphs(model: Model) -> list[str]:
    return [_label(inner) for node in model.graph.node for inner in inner_nodes(node) if _is_checked(inner)]


def _attributes(node: Any) -> dict[str, Any]:
    values = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    return {
        name: value.decode(errors="replace") if isinstance(value, bytes) else value
        for name, value in values.items()
        if value != b""
    }


def _describe(node: Any, opset: int, values: Mapping[str, Array]) -> Case:
    """The node as a case without results."""
    if node.domain not in DOMAINS:
        raise Error(f"no operator stands for a node of the domain {node.domain}")
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.sub("^(QLinear|Nhwc)", "", node.op_type)).lower()
    case = Case(f"onnx.{name}", _attributes(node), {})
    if node.op_type.startswith("QLinear"):  # Here the output's would default to the input's.
        case.keys["output_zero_point"] = 0
    for use, source in _uses(node).items():
        if use in ROLE_NAMES:
            case.inputs[use] = values[source]
        elif values[source].size > 0:
            case.keys[use] = values[source].ravel().tolist()
    if case.keys.pop("channels_last", 0) or node.op_type.startswith("Nhwc"):
        case.keys["layout"] = "nhwc"
    if node.op_type == "MaxPool" and any(node.output[1:]):
        case.keys["return_indices"] = 1
    if node.op_type == "RoiAlign" and opset < 16:
        case.keys["coordinate_transformation_mode"] = "output_half_pixel"
    return case


def _run_alone(model: Model, node: Any, values: Mapping[str, Array]) -> list[Array]:
    """Within the model, the runtime may hand a node other values than those that it reports."""
    alone = onnx.NodeProto()
    alone.CopyFrom(node)
    for attribute in alone.attribute:
        if attribute.name == "sorted":  # Otherwise any order is right.
            attribute.i = 1
    inputs = {name: widened(values[name]) for name in node.input if name}
    outputs = [name for name in node.output if name]
    return list(model.run([alone], inputs, outputs, opset=min(model.opsets.get("", 0), LAST_OPSET)).values())


def _solve(model: Model, node: Any, values: Mapping[str, Array]) -> Case:
    opset = model.opsets.get("", 0)
    case, arrange = _describe(node, opset, values), np.asarray
    if node.op_type == "TopK":
        keys = case.keys
        case, arrange = top_k_case(case.inputs["input"], keys.get("axis", -1), keys["k"], keys.get("largest", 1))
    first = case.inputs.get("input")
    case.inputs = {name: widened(array) if name in ("rois", "boxes") else array for name, array in case.inputs.items()}
    case.validate()

    if not in_shape(case.keys):
        names = ["indices"] if first is None else ["output", "indices"]
        case.expected = dict(zip(names, map(arrange, _run_alone(model, node, values)), strict=False))
        case.source = f"{RUNTIME}, opset {opset}"
    follow_specification(case, opset)
    if first is not None:
        with np.errstate(over="ignore"):
            case.expected["output"] = case.expected["output"].astype(first.dtype)
    return case


def _stops_the_runtime(model: Model, node: Any) -> bool:
    lacks_kernel = node.op_type in TYPES_WITHOUT_LATER_KERNELS and model.opsets.get("", 0) > LAST_OPSET
    return node.domain in DOMAINS and (lacks_kernel or in_shape(_attributes(node)) is not None)


def _inputs_of(model: Model, nodes: Sequence[Any], known: Mapping[str, Array]) -> dict[str, Array]:
    return {**known, **model.evaluate((name for node in nodes for name in _uses(node).values()), known)}


def cases_of(model: Model, inputs: Mapping[str, Array]) -> Iterator[tuple[str, Case | Error]]:
    """Each node's case, or why it has none. The model goes on from a case's results where the runtime has none."""
    known, waiting = dict(inputs), []
    for node in filter(_is_checked, model.graph.node):
        if fault := model.fault_in(node):
            yield _label(node), Error(f"it is no valid node: {fault}")
        else:
            waiting.append(node)
    while waiting:
        stops = (place for place, node in enumerate(waiting) if _stops_the_runtime(model, node))
        end = next(stops, len(waiting)) + 1
        nodes, waiting = waiting[:end], waiting[end:]
        values = known
        with contextlib.suppress(
            Error
        ):  # Then each node's inputs are tried alone, since only some may be out of reach.
            values = _inputs_of(model, nodes, known)
        for node in nodes:
            try:
                values = _inputs_of(model, [node], values)
            except Error as error:
                model.out_of_reach |= dict.fromkeys(node.output, str(error))
                yield _label(node), Error(f"the model does not run this far on these inputs. {error}")
                continue
            try:
                case = _solve(model, node, values)
            except Error as error:
                yield _label(node), error
                continue
            if _stops_the_runtime(model, node):
                known |= dict(zip(node.output, case.expected.values(), strict=False))
            yield _label(node), case
