"""Random problems solved by ONNX Runtime."""

from typing import Any

import numpy as np
import onnxruntime
from cases import FLOAT_TYPES, INTEGER_TYPES, NOT_FINITE, Array, Case, Draw, Generator, KnownDifference
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException

SOURCE = f"ONNX Runtime {onnxruntime.__version__} CPU"
OPSET = 21
QUANTIZATION = ("input_scale", "input_zero_point", "output_scale", "output_zero_point")
NOT_ATTRIBUTES = ("return_indices", "output_shape", *QUANTIZATION)

# Refusals are expected, and come back as exceptions.
onnxruntime.set_default_logger_severity(4)


def solve(case: Case, node_type: str, inputs: dict[str, Array], opset: int = OPSET) -> Case:
    """Adds the inputs and the results of one node, or marks the case as refused."""
    case.arrays |= {name: array for name, array in inputs.items() if name not in NOT_ATTRIBUTES}
    outputs = ["expected_output"] + ["expected_indices"] * bool(case.keys.get("return_indices"))
    attributes: dict[str, Any] = {key: value for key, value in case.keys.items() if key not in NOT_ATTRIBUTES}
    domain = "com.microsoft" if node_type.startswith("QLinear") else ""
    graph = helper.make_graph(
        [helper.make_node(node_type, list(inputs), outputs, domain=domain, **attributes)],
        "case",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), None)
            for name, array in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid(domain, 1 if domain else opset)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        case.arrays |= dict(zip(outputs, session.run(outputs, inputs), strict=True))
    except (Fail, InvalidArgument, RuntimeException):
        case.refused = True
    return case


def check_axis(keys: dict[str, Any], axis: int, cells: int) -> None:
    """Raises KnownDifference where the runtime's geometry is not the specification's."""
    stride, dilation = keys["strides"][axis], keys.get("dilations", [1, 1, 1])[axis]
    extent = (keys["kernel_shape"][axis] - 1) * dilation + 1
    if keys.get("auto_pad", "").startswith("SAME"):
        if dilation > 1:
            raise KnownDifference("SAME padding with dilation")
        if (-(-cells // stride) - 1) * stride + extent - cells < 0:
            raise KnownDifference("SAME padding with a negative total")
        return
    span = cells + sum(keys.get("pads", [])[axis :: len(keys["strides"])]) - extent
    if span + (stride - 1) * keys["ceil_mode"] < 0:
        raise KnownDifference("a window larger than the padded input")


def window_keys(draw: Draw, shape: list[int], dilated: bool = True) -> dict[str, Any]:
    axes = len(shape) - 2
    sizes = draw.integers(axes, 1, 5 if axes < 3 else 3)
    keys: dict[str, Any] = {
        "kernel_shape": sizes,
        "strides": draw.integers(axes, 1, 3),
        "ceil_mode": draw.integer(0, 1),
    }
    if dilated and draw.chance(0.3):
        keys["dilations"] = draw.integers(axes, 1, 3)
    if draw.chance(0.35):
        keys["auto_pad"] = draw.choice(("VALID", "SAME_UPPER", "SAME_LOWER"))
    else:
        # With dilation the runtime refuses a pad that the specification allows: see wide_pads.
        keys["pads"] = [
            draw.integer(0, size - 1 + ("dilations" not in keys and draw.chance(0.01))) for size in sizes * 2
        ]
    for axis, cells in enumerate(shape[2:]):
        check_axis(keys, axis, cells)
    return keys


def max_pool(draw: Draw) -> Case:
    shape = draw.shape(draw.integer(1, 3))
    keys = window_keys(draw, shape) | {"storage_order": draw.integer(0, 1), "return_indices": draw.chance()}
    case = draw.case("onnx.max_pool", keys, (*FLOAT_TYPES, "u8", "i8"))
    case.exact = True
    # Without indices, what the runtime does with NaN and -inf depends on the rank and the position.
    values = draw.values(shape, case.type_name, NOT_FINITE if keys["return_indices"] else (np.inf,))
    solve(case, "MaxPool", {"input": values})
    if "expected_indices" in case.arrays:
        if not (case.arrays["expected_output"] > -np.inf).all():
            raise KnownDifference("a maximum that starts from its first cell, and so gives NaN or -inf")
        # The runtime's index is meaningless where the maximum kept its start value.
        is_integer = case.type_name in INTEGER_TYPES
        start = np.iinfo(values.dtype).min if is_integer else np.finfo(np.float32).min
        unbeaten = case.arrays["expected_output"] == start
        if is_integer and unbeaten.any():
            raise KnownDifference("the index of a window that holds only the least integer")
        case.arrays["expected_indices"][unbeaten] = -1
    return case


def average_pool(draw: Draw) -> Case:
    shape = draw.shape(draw.integer(1, 3))
    keys: dict[str, Any] = window_keys(draw, shape) | {"count_include_pad": draw.integer(0, 1)}
    case = draw.case("onnx.average_pool", keys)
    opset = OPSET
    even_pads = keys.get("auto_pad") == "VALID" or len(set(keys.get("pads", [0, 1]))) == 1
    if keys["count_include_pad"] and len(shape) > 3 and not even_pads:
        # From opset 19 the runtime clips with the wrong pad; before it, it counts the overhang and has no dilation.
        if keys["ceil_mode"] or "dilations" in keys:
            raise KnownDifference("counted unequal pads with ceil_mode or dilation")
        opset = 18
    return solve(case, "AveragePool", {"input": draw.values(shape, case.type_name, NOT_FINITE)}, opset)


def lp_pool(draw: Draw) -> Case:
    shape = draw.shape(draw.integer(1, 3))
    case = draw.case("onnx.lp_pool", window_keys(draw, shape) | {"p": draw.integer(1, 4)})
    return solve(case, "LpPool", {"input": draw.values(shape, case.type_name, NOT_FINITE)})


def global_pool(draw: Draw) -> Case:
    kind = draw.choice(("max", "average", "lp"))
    case = draw.case(f"onnx.global_{kind}_pool", {"p": draw.integer(1, 4)} if kind == "lp" else {})
    case.exact = kind == "max"
    values = draw.values(draw.shape(draw.integer(1, 3)), case.type_name)
    return solve(case, f"Global{kind.title()}Pool", {"input": values})


def wide_pads(draw: Draw) -> Case:
    """The runtime refuses pads that reach the kernel's size, so it gets an input that is padded already."""
    axes, kind = draw.integer(1, 3), draw.choice(("max", "average", "lp"))
    sizes, dilations = draw.integers(axes, 2, 3), draw.integers(axes, 2, 4)
    reaches = [(size - 1) * dilation for size, dilation in zip(sizes, dilations, strict=True)]
    pads = [draw.integer(reach // 2, reach) for reach in reaches * 2]
    keys: dict[str, Any] = {"kernel_shape": sizes, "dilations": dilations, "strides": draw.integers(axes, 1, 2)}
    case = draw.case(f"onnx.{kind}_pool", keys | ({"count_include_pad": 1} if kind == "average" else {}))
    case.exact = kind == "max"
    values = draw.values([*draw.shape(axes)[:2], *draw.integers(axes, 2, 9)], case.type_name)
    widths = [(0, 0), (0, 0), *zip(pads[:axes], pads[axes:], strict=True)]
    padded = np.pad(values, widths, constant_values=np.finfo(np.float32).min if kind == "max" else 0)
    solve(case, f"{kind.title()}Pool", {"input": padded})
    case.keys["pads"], case.arrays["input"] = pads, values
    return case


def quantized_average(draw: Draw) -> Case:
    shape, is_global = draw.shape(draw.integer(1, 3)), draw.chance(0.25)
    keys = {} if is_global else window_keys(draw, shape, dilated=False) | {"count_include_pad": draw.integer(0, 1)}
    if not is_global and draw.chance(0.1):
        keys = {"kernel_shape": shape[2:]}
    case = draw.case("onnx.global_average_pool" if is_global else "onnx.average_pool", keys, ("u8", "i8"))
    keys |= draw.quantization("input", case.type_name) | draw.quantization("output", case.type_name)
    if draw.chance():  # Then halves are common.
        keys["output_scale"] = keys["input_scale"]
    values = draw.values(shape, case.type_name)
    scalars = {key: np.array(keys[key], np.float32 if key.endswith("scale") else values.dtype) for key in QUANTIZATION}
    return solve(case, "QLinearGlobalAveragePool" if is_global else "QLinearAveragePool", {"input": values, **scalars})


def max_unpool(draw: Draw) -> Case:
    axes = draw.integer(1, 3)
    shape = draw.shape(axes)
    sizes, strides = draw.integers(axes, 1, 4), draw.integers(axes, 1, 3)
    pads = [draw.integer(0, (size - 1) // 2) for size in sizes * 2]
    keys: dict[str, Any] = {"kernel_shape": sizes, "strides": strides, "pads": pads}
    output = shape[:2] + [(shape[2 + i] - 1) * strides[i] + sizes[i] - sum(pads[i::axes]) for i in range(axes)]
    stated = {}
    if draw.chance():
        keys["output_shape"] = output = output[:2] + [size + draw.integer(0, 2) for size in output[2:]]
        stated["output_shape"] = np.array(output, np.int64)
    case = draw.case("onnx.max_unpool", keys)
    case.exact = True
    indices = draw.random.integers(0, int(np.prod(output)), shape)
    return solve(case, "MaxUnpool", {"input": draw.values(shape, case.type_name), "indices": indices, **stated})


def max_roi_pool(draw: Draw) -> Case:
    shape, scale = draw.shape(2), draw.scale()
    case = draw.case("onnx.max_roi_pool", {"pooled_shape": draw.integers(2, 1, 8), "spatial_scale": scale})
    case.exact = True
    rows = draw.box_rows(shape[0], [size / scale for size in shape[2:]], inverted=True)
    return solve(case, "MaxRoiPool", {"input": draw.values(shape, case.type_name, (np.inf, -np.inf)), "rois": rows})


def roi_align(draw: Draw) -> Case:
    keys: dict[str, Any] = {
        "output_height": draw.integer(1, 7),
        "output_width": draw.integer(1, 7),
        "spatial_scale": draw.scale(),
        "sampling_ratio": draw.integer(0, 3),
        "mode": draw.choice(("avg", "max")),
        "coordinate_transformation_mode": draw.choice(("half_pixel", "output_half_pixel")),
    }
    case = draw.case("onnx.roi_align", keys)
    shape = draw.shape(2)
    # Like torchvision, the runtime cannot have a negative number of samples.
    inverted = keys["sampling_ratio"] > 0 or keys["coordinate_transformation_mode"] != "half_pixel"
    rows = draw.box_rows(shape[0], [size / keys["spatial_scale"] for size in shape[2:]], inverted)
    boxes = {"rois": np.ascontiguousarray(rows[:, 1:]), "batch_indices": rows[:, 0].astype(np.int64)}
    return solve(case, "RoiAlign", {"input": draw.values(shape, case.type_name), **boxes})


GENERATORS: list[Generator] = [
    max_pool,
    average_pool,
    lp_pool,
    global_pool,
    wide_pads,
    quantized_average,
    max_unpool,
    max_roi_pool,
    roi_align,
]
