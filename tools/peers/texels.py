"""An image as a CUDA program would hold it: a tensor of height x width x the components of a texel."""

from dataclasses import dataclass

import torch

HALF_BITS = 15  # Without the sign.


@dataclass(frozen=True)
class Format:
    dtype: torch.dtype
    components: int
    largest: int = 1  # The code that means 1.
    order: tuple[int, ...] = ()  # Where red, green, blue and alpha are, if not in that order.
    fields: tuple[tuple[int, int], ...] = ()  # The first bit and the length of each channel of a packed word.

    def random(self, shape: list[int], device: str) -> torch.Tensor:
        """For features of this shape."""
        texels = torch.empty([shape[0], *shape[2:], self.components], dtype=self.dtype, device=device)
        if not self.fields:
            return texels.normal_() if self.dtype.is_floating_point else texels.random_(0, 256)
        texels.random_(-(2**31), 2**31)
        if self.largest == 1:  # A small float is finite if the top bit of its exponent is clear.
            texels &= ~sum(1 << (first + bits - 1) for first, bits in self.fields) & 0x7FFFFFFF
        return texels

    def channel(self, words: torch.Tensor, first: int, bits: int) -> torch.Tensor:
        codes = (words >> first) & (2**bits - 1)
        if self.largest > 1:
            return codes * (self.largest / (2**bits - 1))
        return (codes << (HALF_BITS - bits)).to(torch.int16).view(torch.float16)

    def features(self, texels: torch.Tensor, channels: int) -> torch.Tensor:
        """N, C, H and W, in steps of 1 / `largest`. It is a view, unless channels must be unpacked or exchanged."""
        planes = texels.permute(0, 3, 1, 2)
        if self.fields:
            return torch.cat([self.channel(planes, first, bits) for first, bits in self.fields[:channels]], 1)
        if self.order:
            return torch.stack([planes[:, place] for place in self.order[:channels]], 1)
        return planes[:, :channels]


# `vkpool bench` reads the stored bytes of an sRGB image.
FORMATS = {
    "rgba8": Format(torch.uint8, 4, 255),
    "srgb8": Format(torch.uint8, 4, 255),
    "bgra8": Format(torch.uint8, 4, 255, order=(2, 1, 0, 3)),
    "a2b10g10r10": Format(torch.int32, 1, 1023, fields=((0, 10), (10, 10), (20, 10), (30, 2))),
    "b10g11r11": Format(torch.int32, 1, fields=((0, 11), (11, 11), (22, 10))),
    "rgba16f": Format(torch.float16, 4),
    "rgba32f": Format(torch.float32, 4),
    "r8": Format(torch.uint8, 1, 255),
    "r16f": Format(torch.float16, 1),
    "r32f": Format(torch.float32, 1),
}
