"""The tasks of a worker process. Only workers load PyTorch, so a peer that crashes loses one time and no more."""

from pathlib import Path

import cudnn_peer
import timing
import torch
import torch_peer
import torchvision
import torchvision_peer
from parameters import NotOfferedError
from problems import Problem
from results import Row

LAUNCHES = {
    "cudnn": cudnn_peer.launch,
    "eager": torch_peer.eager,
    "compile": torch_peer.compiled,
    "torchvision": torchvision_peer.launch,
}


def setup(device: str) -> str:
    versions = f"PyTorch {torch.__version__}, torchvision {torchvision.__version__}"
    if device == "cpu":
        return f"CPU, {versions}"
    return f"{torch.cuda.get_device_name()}, {versions}, cuDNN {cudnn_peer.library().cudnnGetVersion()}"


def run(task: str, row: Row, boxes_folder: Path, device: str) -> str:
    """`task` is "setup", "warm" or a peer. A peer's answer is its time, or empty if it has no such operator."""
    if task == "setup":
        return setup(device)
    try:
        problem = Problem(row, boxes_folder, device)
        if task == "warm":
            torch_peer.fill_compile_cache(problem)
            return ""
        launch = LAUNCHES[task](problem)
        size = row.number("bytes") or 2 * sum(tensor.nbytes for tensor in launch.arguments())
        return f"{timing.microseconds(launch, size, device):.6g}"
    except NotOfferedError:
        return ""
    finally:
        torch.cuda.empty_cache()
