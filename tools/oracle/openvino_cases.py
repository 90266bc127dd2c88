"""Random problems of deformable pooling, solved by OpenVINO's CPU plugin if that is installed."""

import importlib.util
from typing import Any

import numpy as np
from cases import Array, Case, Draw, Generator, KnownDifference

SOURCE = "OpenVINO CPU"


def solve(attributes: dict[str, Any], inputs: list[Array]) -> Array:
    import openvino
    from openvino import opset1

    parameters = [opset1.parameter(array.shape, np.float32) for array in inputs]
    maps, rois, *offsets = parameters
    node = opset1.deformable_psroi_pooling(maps, rois, offsets=offsets[0] if offsets else None, **attributes)
    model = openvino.compile_model(openvino.Model([node], parameters), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return np.array(model(inputs)[0])


def deformable(draw: Draw) -> Case:
    if importlib.util.find_spec("openvino") is None:
        raise KnownDifference("deformable pooling, since OpenVINO is not installed")
    side, classes, part = draw.integer(1, 4), draw.integer(1, 2), draw.integer(1, 4)
    attributes: dict[str, Any] = {
        "output_dim": classes * draw.integer(1, 3),
        "group_size": side,
        "spatial_scale": draw.scale(),
        "spatial_bins_x": draw.integer(1, 3),
        "spatial_bins_y": draw.integer(1, 3),
        "trans_std": float(np.float32(draw.random.uniform(0, 0.3))),
        "part_size": part,
    }
    keys = {"mode": "deformable_bilinear", "position_sensitive": True, "pooled_width": side, "pooled_height": side}
    case = draw.case("cldnn.roi_pooling", keys | attributes | {"no_trans": draw.chance(0.3)}, ("f32",))
    spare = draw.choice((0, draw.integer(1, 20)))
    shape = [draw.integer(1, 3), attributes["output_dim"] * side * side + spare, *draw.integers(2, 1, 24)]
    rows = draw.box_rows(shape[0], [size / attributes["spatial_scale"] for size in shape[2:]], inverted=True)
    if len(rows) == 0 or (rows[:, 3:] == -0.5).any():
        raise KnownDifference("no boxes, or a far corner of -0.5, in OpenVINO")
    case.arrays = {"input": draw.values(shape, "f32"), "rois": rows}
    if not case.keys["no_trans"]:
        case.arrays["offsets"] = draw.values([len(rows), 2 * classes, part, part], "f32")
    case.arrays["expected_output"] = solve(attributes, list(case.arrays.values()))
    return case


GENERATORS: list[Generator] = [deformable]
