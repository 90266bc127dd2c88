// The image kernels work on pixels: up to four channels of one cell, as floats. A group makes one tile of the output,
// and the grid counts tiles across, down, and then through the channels and the images.
#ifndef PIXELS_GLSL
#define PIXELS_GLSL
#include "constants/image.h"
#include "convert.glsl"
#include "image/interface.h"
#include "source.glsl"
#include "vectors.glsl"

OPTION(TILE_ROWS);
OPTION(TILE_COLUMNS);
OPTION(TILE_DEPTH); // Pixels of one cell, where it has more than four channels.
OPTION(STORE_RULE);
OPTION(LINE_WORDS); // Of the aligned vectors that staged rows divide into; 0 if they may start or end within a word.
SIZE(STORED_ROWS);  // Of the output, with any border.
SIZE(STORED_COLUMNS);

const int TILE_PIXELS = TILE_ROWS * TILE_COLUMNS * TILE_DEPTH;

int tile_image;
ivec4 tile_corner;

void start_tile(uvec3 place) {
    int channels = LANES * TILE_DEPTH, channel = channels * take_digit(place.z, OUT_SIZE[C] / channels);
    tile_corner = ivec4(channel, 0, ivec2(place.yx) * ivec2(TILE_ROWS, TILE_COLUMNS));
    tile_image = int(place.z);
}

// The pixel of each invocation or team. A GPU fetches for four neighbouring invocations at once, and fastest if their
// texels lie close together, so on an image they take two rows.
int pixel_of(int number) {
#ifdef FROM_IMAGE
    if (TILE_ROWS % 2 == 0) {
        uint rest = uint(number);
        int odd = take_digit(rest, 2), column = take_digit(rest, TILE_COLUMNS);
        return (2 * int(rest) + odd) * TILE_COLUMNS + column;
    }
#endif
    return number;
}

// Where a pixel lies in the output. Those of a tile are numbered by channel, then column, then row.
ivec4 pixel_cell(int pixel) {
    uint rest = uint(pixel);
    int channel = LANES * take_digit(rest, TILE_DEPTH), column = take_digit(rest, TILE_COLUMNS);
    return tile_corner + ivec4(channel, 0, rest, column);
}

bool is_stored(ivec4 cell) {
    return cell[H] < STORED_ROWS && cell[W] < STORED_COLUMNS;
}

vec4 load_pixel(int image, int channel, ivec2 at) {
    ivec4 cell = ivec4(channel, 0, at);
#ifdef FROM_IMAGE
    return source_texel(image, cell);
#else
    vec4 pixel = vec4(0.0);
    uvec4 words = IN_WORDS > 0 ? in_vector(address_of(SLOT_IN, image, cell), IN_WORDS) : uvec4(0u);
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        uint element =
            IN_WORDS > 0 ? vector_element(words, lane, IN_TYPE) : source_element(image, cell + ivec4(lane, 0, 0, 0));
        pixel[lane] = element_to_float(element, IN_TYPE);
    }
    return pixel;
#endif
}

#endif
