"""Pictures with faces, made from scikit-image's astronaut: NASA's portrait of Eileen Collins, in the public domain.

As a program, it writes the manual's picture of four faces to the file that it is given.
"""

import sys

from PIL import Image, ImageOps
from skimage import data

ASTRONAUT = Image.fromarray(data.astronaut())
HEAD = ASTRONAUT.crop((150, 40, 310, 200))


def four_faces() -> Image.Image:
    picture = Image.new("RGB", (1280, 720))
    picture.paste(ASTRONAUT.resize((720, 720)).crop((20, 0, 620, 720)), (0, 0))
    picture.paste(ImageOps.mirror(ASTRONAUT.crop((30, 0, 420, 512))).resize((320, 420)), (604, 0))
    picture.paste(ASTRONAUT.crop((50, 10, 402, 430)), (928, 0))
    picture.paste(ImageOps.mirror(ASTRONAUT.crop((0, 25, 512, 249))).resize((676, 296)), (604, 424))
    return picture


def crowd(width: int, height: int, side: int) -> Image.Image:
    """Heads of slightly different sizes and tilts. Those at the right and the bottom are cut off."""
    picture = Image.new("RGB", (width, height))
    corners = [(x, y) for y in range(0, height, side) for x in range(0, width, side)]
    for i, corner in enumerate(corners):
        picture.paste(HEAD.rotate(i * 7 % 23 - 11, Image.BILINEAR).resize((side + i % 5, side + i % 7)), corner)
    return picture


if __name__ == "__main__":
    four_faces().save(sys.argv[1])
