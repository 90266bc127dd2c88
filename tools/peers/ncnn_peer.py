"""The tasks of the worker that times ncnn's Vulkan pooling. A time is that of its fastest way with a right result."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ncnn_net import Net, forms_of
from parameters import WARM_UP_SECONDS, NotOfferedError, count_sets
from results import Row
from stopwatch_layer import Stopwatch, StopwatchError
from windows import Planes, Windows, WrongResultError

MOST_GROUPS = 65535
NOISE_PERIOD = 1000003  # A prime.


class NcnnError(Exception):
    pass


@functools.cache
def noise() -> Planes:
    """Standard normal values that f16 holds exactly."""
    return np.random.default_rng(1).standard_normal(NOISE_PERIOD, np.float32).astype(np.float16).astype(np.float32)


def count_parts(windows: Windows) -> int:
    """ncnn has no batch, so images become channels. Some of its shaders have a group for each pack of channels, and a
    batch with more of those than a device must allow is cut in equal parts."""
    batch, channels = windows.shape[:2]
    most = MOST_GROUPS * (4 if channels % 4 == 0 else 1) // windows.slices
    return next((n for n in range(1, batch) if batch % n == 0 and batch // n * channels <= most), batch)


class Peer:
    def __init__(self, stopwatch_folder: Path, device_name: str) -> None:
        self.stopwatch = Stopwatch(stopwatch_folder)
        # ncnn would itself open a driver that the last two name, without the loader and so without the layer.
        drivers = [os.environ.pop(name, "") for name in ("VK_ADD_DRIVER_FILES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES")]
        if any(drivers):
            os.environ["VK_ADD_DRIVER_FILES"] = os.pathsep.join(filter(None, drivers))
        import ncnn  # It may make its instance at once.

        self.ncnn = ncnn
        names = [ncnn.get_gpu_info(i).device_name() for i in range(ncnn.get_gpu_count())]
        if device_name not in names:
            raise NcnnError(f"vkpool was timed on {device_name}, but ncnn finds {', '.join(names) or 'no device'}")
        self.device = names.index(device_name)
        ncnn.get_gpu_device(self.device)
        if self.stopwatch.device_name() != device_name:
            raise NcnnError("ncnn's device was not made through the stopwatch layer; is the Vulkan loader installed?")
        self.setup = f"{device_name}, ncnn {ncnn.__version__}"
        self.times: dict[str, float] = {}  # ncnn has its own layout, so rows that differ only in theirs are timed once.

    @contextlib.contextmanager
    def loaded(self, net: Net, planes: Planes, halves: bool, half_arithmetic: bool) -> Iterator[Callable[[str], Any]]:
        """Gives a function that computes a blob and downloads it."""
        ncnn, network = self.ncnn, self.ncnn.Net()
        network.opt.use_vulkan_compute = True
        network.opt.use_fp16_packed = network.opt.use_fp16_storage = halves
        network.opt.use_fp16_arithmetic = half_arithmetic
        network.opt.use_bf16_packed = network.opt.use_bf16_storage = False
        network.set_vulkan_device(self.device)
        if network.load_param_mem(net.text()) or network.load_model(ncnn.DataReaderFromEmpty()):
            raise NcnnError("ncnn refused the network")
        extractor = network.create_extractor()

        def extract(blob: str) -> Any:
            result = ncnn.Mat()
            failed = extractor.extract(blob, result)
            self.stopwatch.check_dispatches()
            if failed:
                raise NcnnError("ncnn failed to run the network")
            return result

        try:
            for blob, values in (net.source, planes), (net.tiny, np.zeros(4, np.float32)):
                extractor.input(blob, ncnn.Mat(values).clone())
            yield extract
        finally:
            extractor.clear()
            network.clear()

    def outcomes(self, windows: Windows, form: str, half_arithmetic: bool) -> list[float | Exception]:
        """Microseconds for a launch, or why there are none: without hints of shapes, and with them."""
        halves, parts, count = windows.type_name == "f16", count_parts(windows), math.prod(windows.shape[:2])
        cells = math.prod(windows.plane) + windows.slices * math.prod(windows.output_plane)
        sets = count_sets(count * cells * (2 if halves else 4))
        planes = np.resize(noise(), (count // parts, *windows.plane))
        net = Net(windows, form, len(planes), sets * parts)
        outcomes: list[float | Exception] = []
        with self.loaded(net, planes, halves, half_arithmetic) as extract:
            extract(net.copied)
            idle = self.stopwatch.time(lambda: extract(net.idle), warm_up_seconds=0.01)
            for checked, timed in zip(net.checked, net.timed, strict=True):
                try:
                    result = extract(checked)
                    windows.check(planes, result.numpy())
                    busy = self.stopwatch.time(functools.partial(extract, timed), WARM_UP_SECONDS)
                    dispatches, spent = busy.dispatches - idle.dispatches, busy.microseconds - idle.microseconds
                    if dispatches < sets or dispatches % sets or spent <= 0:
                        raise NcnnError(f"{sets} launches made {dispatches} dispatches, so not all ran on the device")
                    outcomes.append(spent / sets)
                except (NcnnError, StopwatchError, WrongResultError) as error:
                    outcomes.append(error)
        return outcomes

    def microseconds(self, windows: Windows) -> float:
        halves, outcomes = windows.type_name == "f16", []
        for form in forms_of(windows):
            found = self.outcomes(windows, form, half_arithmetic=halves)
            if halves and any(isinstance(outcome, WrongResultError) for outcome in found):
                found += self.outcomes(windows, form, half_arithmetic=False)
            outcomes += found
        if times := [outcome for outcome in outcomes if isinstance(outcome, float)]:
            return min(times)
        raise NcnnError(outcomes[-1])


peer_on = functools.cache(Peer)


def run(task: str, row: Row, stopwatch_folder: Path) -> str:
    """`task` is "setup" or "ncnn". The latter's answer is a time, or empty if ncnn has no such operator."""
    peer = peer_on(stopwatch_folder, row.fields["device"])
    if task == "setup":
        return peer.setup
    try:
        windows = Windows(row)
        problem = repr(vars(windows))
        if problem not in peer.times:
            peer.times[problem] = peer.microseconds(windows)
        return f"{peer.times[problem]:.6g}"
    except NotOfferedError:
        return ""
