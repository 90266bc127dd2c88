"""The Vulkan layer in stopwatch/, which times the command buffers that a library in this process submits."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path


class StopwatchError(Exception):
    pass


class Reading(ctypes.Structure):
    _fields_ = (("microseconds", ctypes.c_double), ("dispatches", ctypes.c_uint32), ("faults", ctypes.c_uint32))


class Stopwatch:
    def __init__(self, folder: Path) -> None:
        """Only a Vulkan instance that is made after this gets the layer."""
        self.library = ctypes.CDLL(str(folder.resolve() / "libvkpool_stopwatch.so"))
        self.library.stopwatch_device_name.restype = ctypes.c_char_p
        for name, value in ("VK_LAYER_PATH", folder.resolve()), ("VK_INSTANCE_LAYERS", "VK_LAYER_VKPOOL_stopwatch"):
            os.environ[name] = os.pathsep.join(filter(None, [str(value), os.environ.get(name)]))

    def device_name(self) -> str:
        """Empty if no device was made through the layer."""
        return str(self.library.stopwatch_device_name().decode())

    def check_dispatches(self) -> None:
        if self.library.stopwatch_dropped_dispatches():
            raise StopwatchError("a dispatch exceeds the device's maxComputeWorkGroupCount")

    def time(self, work: Callable[[], object], warm_up_seconds: float) -> Reading:
        reading = Reading()
        self.library.stopwatch_start(ctypes.c_double(warm_up_seconds))
        try:
            work()
        finally:
            self.library.stopwatch_stop(ctypes.byref(reading))
        if reading.faults:
            raise StopwatchError("its command buffers could not be submitted again")
        return reading
