"""Where ONNX Runtime is known to leave the specification, and a case takes the reference's results instead."""

import math
from typing import Any

import numpy as np

from ._arrays import Array
from ._case_folder import Case
from ._run import run

# A quarter of the library's own bound for a sum, as a share of the sum of its terms' sizes.
SUM_SHARE = 2.0**-19
# The most of that which each term can cost a plain f32 sum.
TERM_SHARE = 2.0**-23


def _spans(keys: dict[str, Any]) -> list[tuple[int, int]]:
    """Each axis's taps, with their dilation."""
    sizes = keys.get("kernel_shape", [])
    return list(zip(sizes, keys.get("dilations") or [1] * len(sizes), strict=False))


def in_shape(keys: dict[str, Any]) -> str | None:
    """A difference that would stop the model, or spoil the shapes of its later nodes."""
    spans = _spans(keys)
    if any(
        pad >= size and dilation > 1 for pad, (size, dilation) in zip(keys.get("pads", []), spans * 2, strict=False)
    ):
        return "refuses pads that reach the kernel's size"
    if keys.get("auto_pad", "").startswith("SAME") and any(dilation > 1 for _, dilation in spans):
        return "leaves the dilation out of SAME padding"
    return None


def _is_float_sum(case: Case) -> bool:
    return case.op.endswith(("average_pool", "lp_pool")) and case.inputs["input"].dtype.kind == "f"


def _in_values(case: Case, opset: int) -> str | None:
    """A difference that these keys and inputs may show."""
    keys = case.keys
    strides = zip(keys.get("strides", []), _spans(keys), strict=False)
    if keys.get("auto_pad", "").startswith("SAME") and any(stride > size for stride, (size, _) in strides):
        return "shifts SAME windows whose stride is longer than they are"
    if _is_float_sum(case):
        if keys.get("count_include_pad") and keys.get("ceil_mode") and opset < 19:
            return "counts what ceil_mode adds as padding, before opset 19"
        if keys.get("count_include_pad") and (len(set(keys.get("pads", []))) > 1 or "auto_pad" in keys) and opset >= 19:
            return "may miscount unequal pads"
        return None
    ranks = case.op != "onnx.roi_align" or keys.get("mode") == "max"
    if ranks and any(array.dtype.kind == "f" and not (array > -np.inf).all() for array in case.inputs.values()):
        return "treats NaN and -inf by their position"
    if keys.get("return_indices") and case.inputs["input"].dtype.kind != "f":
        return "has no index for a window of the least integer"
    return None


def widened(array: Array) -> Array:
    """Halves are computed as f32, and rounded once."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _reference_results(case: Case, inputs: dict[str, Array]) -> dict[str, Array]:
    results = run(case.op, device="reference", **case.keys, **inputs)
    return {"output": results} if isinstance(results, np.ndarray) else dict(results._asdict())


def _agree(runtime: dict[str, Array], reference: dict[str, Array], slack: Array | float) -> bool:
    return all(
        array.shape == reference[name].shape and np.isclose(array, reference[name], 0, slack, equal_nan=True).all()
        for name, array in runtime.items()
    )


def follow_specification(case: Case, opset: int) -> None:
    """Replaces the runtime's results where they differ for a known reason. Any other difference may be the library's
    own fault, so it stays, for `conform` to show."""
    difference = in_shape(case.keys) or _in_values(case, opset)
    if not difference and not _is_float_sum(case):
        return
    inputs = {name: widened(array) for name, array in case.inputs.items()}
    reference = _reference_results(case, inputs)
    sizes: Array | float = 0.0
    if _is_float_sum(case):
        sizes = _reference_results(case, {"input": np.nan_to_num(np.abs(inputs["input"]))})["output"]
    if case.expected and _agree(case.expected, reference, SUM_SHARE * sizes):
        return
    if not difference:
        terms = math.prod(case.keys.get("kernel_shape") or inputs["input"].shape[2:])
        if not _agree(case.expected, reference, terms * TERM_SHARE * sizes):
            return
        difference = "loses accuracy in long f32 sums"
    case.expected = {name: reference[name] for name in ("output", "indices") if name in reference}
    case.source = "vkpool's CPU reference, which follows the ONNX specification"
    case.notes.append(f"This case follows the specification. ONNX Runtime differs: it {difference}.")
