"""Write a conformance case for each pooling, ROI and selection node of an ONNX model, outside its subgraphs.

The model runs in ONNX Runtime on the CPU. Then `vkpool conform FOLDER` checks a device, and `vkpool bench FOLDER`
times it. Exit status: 0 every such node has a case, 2 refused input, 1 any other failure.
"""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from ._case_folder import case_folder, printable
from ._library import Error


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m vkpool.cases", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, help="an .onnx file")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new or empty folder for the cases")
    parser.add_argument(
        "--input",
        action="extend",
        nargs="+",
        default=[],
        metavar="[NAME=]FILE",
        help="an .npy or .pb file for the next input or the named one, or an .npz of named inputs; may be repeated",
    )
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="[NAME=]N,C,H,W",
        help="the shape of an input without a file; may be repeated",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the values of such inputs (default: 0)")
    options = parser.parse_args(arguments)
    if options.seed < 0:
        parser.error("--seed must be at least 0")
    return options


def _write_cases(options: argparse.Namespace) -> None:
    from . import _onnx_inputs, _onnx_nodes
    from ._onnx_model import Model

    model = Model(options.model)
    values = _onnx_inputs.read(model, options.input)
    seeded = _onnx_inputs.draw(model, values, options.shape, options.seed)
    for name, array in seeded.items():
        print(printable(f"{name}: seeded {array.dtype} values, of shape {array.shape}"))
    with case_folder(options.out) as cases:
        for label, result in _onnx_nodes.cases_of(model, values | seeded):
            if isinstance(result, Error):
                cases.miss(label, result)
            else:
                print(f"{cases.add(label, result)}: {result.op}", *result.notes, sep="\n  ", flush=True)
        for label in _onnx_nodes.in_subgraphs(model):
            print(printable(f"{label} is in a subgraph, and has no case"))
    print(f"{cases.count} case{'s' * (cases.count != 1)} in {options.out}")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    try:
        _write_cases(options)
    except ModuleNotFoundError as error:
        print(f"vkpool.cases: {error}; it needs: pip install onnx onnxruntime", file=sys.stderr)
        return 1
    except (Error, OSError) as error:
        print(f"vkpool.cases: {error}", file=sys.stderr)
        return 2 if isinstance(error, Error) and error.id != "incomplete" else 1
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that unfinished cases are deleted.
    sys.exit(main())
