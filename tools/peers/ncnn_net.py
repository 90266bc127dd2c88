"""An ncnn network that launches one pooling on each of several sets of inputs, in one command buffer."""

import itertools
from collections.abc import Sequence

from parameters import NotOfferedError
from windows import Windows

Shape = tuple[int, ...] | None  # A hint, by which ncnn specialises a shader; None for no hint.

MAGIC = 7767517
ADD_ZERO = "0=0 1=1 2=0.0"


def forms_of(windows: Windows) -> list[str]:
    """The ways in which a network may state the problem."""
    if sizes := windows.spp_sizes:
        if sizes != sorted(sizes) or not all(size % 2 for size in sizes):
            raise NotOfferedError
        return ["cascade"]
    if not windows.is_adaptive:
        return ["window"]
    if windows.output_plane != [1, 1]:
        return ["adaptive"]
    # The adaptive layer has one invocation for four planes, so it can win only on small ones.
    return ["global", "adaptive"] if windows.plane[0] * windows.plane[1] <= 1024 else ["global"]


def hint(shape: Shape) -> str:
    if shape is None:
        return "0,0,0,0"
    return f"1,{shape[0]},1,1" if len(shape) == 1 else f"3,{shape[2]},{shape[1]},{shape[0]}"


class Net:
    """Its public attributes name blobs. `timed` and `checked` have one without hints of shapes, and one with."""

    def __init__(self, windows: Windows, form: str, planes: int, launches: int) -> None:
        self._windows, self._form, self._planes = windows, form, planes
        self._layers: list[str] = []
        self._blobs = 0
        self.source, self.tiny = self._add("Input", []), self._add("Input", [])
        self._tinies = self._split(self.tiny, [None] * 4)

        # A copy for each launch. ncnn frees a blob once it is read, so each has an outlet for every use, and one
        # that is never read.
        shape = (planes, *windows.plane)
        copies = [
            self._split(self._add("BinaryOp", [blob], ADD_ZERO), [None, None, None, shape, None, shape])
            for blob in self._split(self.source, [None] * launches)
        ]
        self.copied = self._join([copy[0] for copy in copies])
        self.idle = self._join([])
        self.timed = [self._join([self._launch(copy[2 + hinted], hinted) for copy in copies]) for hinted in (0, 1)]
        self.checked = [self._launch(copies[-1][4 + hinted], hinted) for hinted in (0, 1)]

    def text(self) -> str:
        """As a .param file."""
        return "\n".join([str(MAGIC), f"{len(self._layers)} {self._blobs}", *self._layers, ""])

    def _layer(self, kind: str, inputs: Sequence[str], keys: str, shapes: Sequence[Shape]) -> list[str]:
        outputs = [f"b{self._blobs + i}" for i in range(len(shapes))]
        self._blobs += len(outputs)
        hints = f"-23330={4 * len(shapes)},{','.join(map(hint, shapes))}" if any(shapes) else ""
        words = [kind, f"l{len(self._layers)}", str(len(inputs)), str(len(outputs)), *inputs, *outputs, hints, keys]
        self._layers.append(" ".join(filter(None, words)))
        return outputs

    def _add(self, kind: str, inputs: Sequence[str], keys: str = "", shape: Shape = None) -> str:
        return self._layer(kind, inputs, keys, [shape])[0]

    def _split(self, blob: str, shapes: Sequence[Shape]) -> list[str]:
        return self._layer("Split", [blob], "", shapes)

    def _join(self, blobs: Sequence[str]) -> str:
        """A Split evaluates all its inputs, dispatches nothing and passes on the first: here a tiny sum, so that next
        to nothing is downloaded. The sum also starts the clock, so a join of no blobs takes all but the launches."""
        return self._add("Split", [self._add("BinaryOp", [self._tinies.pop()], ADD_ZERO), *blobs])

    def _launch(self, blob: str, hinted: int) -> str:
        windows, (height, width) = self._windows, self._windows.output_plane
        shape = (self._planes, height, width) if hinted else None
        kind = f"0={0 if windows.is_maximum else 1}"
        if self._form == "global":
            return self._add("Pooling", [blob], f"{kind} 4=1", shape and shape[:1])
        if self._form == "adaptive":
            return self._add("Pooling", [blob], f"{kind} 7=1 8={width} 18={height}", shape)
        if self._form == "cascade":
            return self._cascade(blob, shape)
        sizes, strides, pads = windows.window()
        keys = f"1={sizes[1]} 11={sizes[0]} 2={strides[1]} 12={strides[0]} 3={pads[1]} 13={pads[0]}"
        return self._add("Pooling", [blob], f"{kind} {keys} 5=1 6={windows.counts_padding}", shape)

    def _cascade(self, blob: str, shape: Shape) -> str:
        """Each slice widens the one before, as in an exported SPPF."""
        slices: list[str] = []
        for i, (smaller, larger) in enumerate(itertools.pairwise([1, *self._windows.spp_sizes])):
            if i > 0 or self._windows.includes_input:
                blob, kept = self._split(blob, [shape, shape])
                slices.append(kept)
            size = larger - smaller + 1
            blob = self._add("Pooling", [blob], f"0=0 1={size} 2=1 3={size // 2} 5=1", shape)
        return self._add("Concat", [*slices, blob], "0=0", shape and (shape[0] * self._windows.slices, *shape[1:]))
