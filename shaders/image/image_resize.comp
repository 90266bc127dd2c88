// Nearest and bilinear resizing. An invocation makes a few pixels of one column.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "image/live_tiles.glsl"
#include "image/pixel_stores.glsl"
#include "window_geometry.glsl"

// A cell without weight is left out, since it may be infinite.
vec4 between(vec4 first, vec4 second, float fraction) {
    return mix(first * (1.0 - fraction) + second * fraction, first, bvec4(fraction == 0.0));
}

vec4 resample(ivec4 result) {
    vec2 fraction;
    ivec2 low = ivec2(resampled_cell(H, result[H], fraction[Y]), resampled_cell(W, result[W], fraction[X]));
    ivec2 high = low + ivec2(notEqual(fraction, vec2(0.0)));
    vec4 corner = load_pixel(tile_image, result[C], low);
    if (RESAMPLING == RESAMPLE_NEAREST) {
        return corner;
    }
    vec4 right = load_pixel(tile_image, result[C], ivec2(low[Y], high[X]));
    vec4 below = load_pixel(tile_image, result[C], ivec2(high[Y], low[X])),
         last = load_pixel(tile_image, result[C], high);
    return between(between(corner, right, fraction[X]), between(below, last, fraction[X]), fraction[Y]);
}

bool tile_meets_result() {
    ivec2 first = result_cell(tile_corner).zw, last = first + ivec2(TILE_ROWS, TILE_COLUMNS) - 1;
    return LETTERBOX == 0 || all(bvec4(lessThan(first, OUT_SIZE.zw), greaterThanEqual(last, ivec2(0))));
}

void run_tile(uvec3 place) {
    start_tile(place);
    // Pixels in the border or past the edge read the nearest result, so that no fetch waits for a branch.
    const int ROUNDS = TILE_PIXELS / GROUP;
    int pixel = pixel_of(int(gl_LocalInvocationID.x));
    vec4 results[ROUNDS];
    [[unroll]] for (int i = 0; i < ROUNDS; i++) {
        results[i] = vec4(0.0);
    }
    if (tile_meets_result()) {
        [[unroll]] for (int i = 0; i < ROUNDS; i++) {
            ivec4 result = result_cell(pixel_cell(pixel) + ivec4(0, 0, i * TILE_ROWS / ROUNDS, 0));
            results[i] = resample(ivec4(result.xy, clamp(result.zw, ivec2(0), OUT_SIZE.zw - 1)));
        }
    }
    [[unroll]] for (int i = 0; i < ROUNDS; i++) {
        put_pixel(i * GROUP + pixel, results[i]);
    }
    finish_tile();
}

void main() {
    run_live_tiles();
}
