"""An ONNX model, of which any part can be run in ONNX Runtime."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
import onnxruntime
from onnx import helper

from ._arrays import Array
from ._case_folder import printable
from ._library import Error

RUNTIME = f"ONNX Runtime {onnxruntime.__version__} CPU"

# Failures come back as exceptions.
onnxruntime.set_default_logger_severity(4)


def inner_nodes(node: Any) -> Iterator[Any]:
    """Those of its subgraphs, at any depth."""
    for graph in _subgraphs(node):
        for inner in graph.node:
            yield inner
            yield from inner_nodes(inner)


def _subgraphs(node: Any) -> list[Any]:
    return [graph for attribute in node.attribute for graph in (*attribute.graphs, attribute.g) if graph.output]


def _names_read(node: Any) -> set[str]:
    """A subgraph may read any name of the graph around it."""
    names = set(node.input)
    for graph in _subgraphs(node):
        names.update((output.name for output in graph.output), *map(_names_read, graph.node))
    return names - {""}


class Model:
    def __init__(self, path: Path) -> None:
        self.folder = path.absolute().parent
        try:
            # The runtime reads external weights itself, so a model may pass protobuf's 2 GB.
            self.proto = onnx.load(path, format="protobuf", load_external_data=False)
            if self.proto.functions:
                self.proto = onnx.inliner.inline_local_functions(self.proto)
        except Exception as error:  # Protobuf, ONNX and the system each have their own.
            raise Error(f"cannot read {path} as an ONNX model: {error}") from error
        self.graph = self.proto.graph
        if not self.graph.node:
            raise Error(f"{path} is no ONNX model, or has no nodes")
        self.opsets = {
            "" if entry.domain == "ai.onnx" else entry.domain: entry.version for entry in self.proto.opset_import
        }
        self.weights = {tensor.name: tensor for tensor in self.graph.initializer}
        self.inputs = {value.name: value for value in self.graph.input if value.name not in self.weights}
        self.makers = {name: place for place, node in enumerate(self.graph.node) for name in node.output}
        self.out_of_reach: dict[str, str] = {}  # Names that could not be computed, and why.

    def fault_in(self, node: Any) -> str | None:
        """What the standard has against a node, such as an attribute of the wrong type."""
        context = onnx.checker.C.CheckerContext()
        context.ir_version, context.opset_imports = onnx.IR_VERSION, self.opsets | {"ai.onnx": self.opsets.get("", 0)}
        try:
            onnx.checker.check_node(node, context)
        except onnx.checker.ValidationError as error:
            return str(error).partition("\n")[0]
        return None

    def evaluate(self, names: Iterable[str], known: Mapping[str, Array]) -> dict[str, Array]:
        """Runs only the nodes that lie between what is known and these names."""
        wanted = sorted(set(names) - set(known) - {""})
        reached, places, pending = set(wanted), set(), list(wanted)
        while pending:
            name = pending.pop()
            if name in self.out_of_reach:
                raise Error(self.out_of_reach[name])
            if name not in known and name in self.makers and self.makers[name] not in places:
                places.add(self.makers[name])
                read = _names_read(self.graph.node[self.makers[name]])
                pending += read - reached
                reached |= read
        nodes = [self.graph.node[place] for place in sorted(places)]
        made = {name for node in nodes for name in node.output}
        inputs = {name: known[name] for name in reached - made if name in known}
        return self.run(nodes, inputs, wanted, reached - set(inputs)) if wanted else {}

    def run(
        self,
        nodes: Sequence[Any],
        inputs: Mapping[str, Array],
        outputs: list[str],
        weights: Iterable[str] = (),
        opset: int | None = None,
    ) -> dict[str, Array]:
        weights = set(weights)
        graph = helper.make_graph(
            nodes,
            "part",
            [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
                for name, array in inputs.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            [tensor for name, tensor in self.weights.items() if name in weights],
            sparse_initializer=[tensor for tensor in self.graph.sparse_initializer if tensor.values.name in weights],
        )
        opsets = self.opsets | ({"": opset} if opset else {})
        imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
        # Before version 4, weights had to be listed as inputs too.
        part = helper.make_model(graph, opset_imports=imports, ir_version=max(self.proto.ir_version, 4))
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(self.folder))
        try:
            session = onnxruntime.InferenceSession(
                part.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
            )
            return dict(zip(outputs, session.run(outputs, dict(inputs)), strict=True))
        except Exception as error:  # Its exceptions share no other base.
            raise Error(printable(f"ONNX Runtime refuses it: {error}")) from error
