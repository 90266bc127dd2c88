// Crops of pixels. A group takes a tile of one box's bins, and sizes its teams by that box. It reads the box and the
// count itself, and goes round the live boxes' tiles, so that a crop is one dispatch whose cost follows the count.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/image_crops.h"
#include "image/pixel_teams.glsl"
#include "sample_values.glsl"

#define BOX_SLOT SLOT_EXTRA
#include "box_reading.glsl"

OPTION(LIST_ROOM); // For the weights of a tile's bins; 0 if samples are not separable.

// A team grows until its members have about this many, or its group has no invocation to spare.
OPTION(TAPS_PER_MEMBER);

#ifdef FROM_IMAGE
const int COUNT_SLOT = SLOT_IN;
#else
const int COUNT_SLOT = SLOT_INDEX;
#endif
READS(COUNT_SLOT, count)

shared Box shared_box;
Box box;
bool has_lists;

#include "image/image_crops/bin_lists.glsl"

// A result that reads nothing.
uvec4 constant_partial(int bits, Team team) {
    return leads(team) ? pixel_partial(vec4(intBitsToFloat(bits)), 0) : no_pixels();
}

uvec4 reduce_cells(ivec4 result, Team team) {
    ivec2 rows = bin_cells(box, Y, result[H], IN_SIZE[H]), columns = bin_cells(box, X, result[W], IN_SIZE[W]);
    ivec2 first = ivec2(rows.x, columns.x), cells = ivec2(rows.y, columns.y) - first;
    if (min(cells[Y], cells[X]) == 0) {
        return constant_partial(EMPTY_BITS, team);
    }
    uvec4 partial = reduce_rectangle(box.image, result[C], first, ivec2(1), cells, cells, false, team);
    return divided(partial, bin_counts(cells, cells), false);
}

// For rotated boxes, and for those whose lists find no room.
uvec4 sum_samples(ivec4 result, Team team) {
    ivec4 near = samples_near_map(box, result.zw);
    uvec4 total = uvec4(0u);
    ivec4 lost = ivec4(0);
    for (int y = team.member[Y]; y < near.z; y += team.size[Y]) {
        for (int x = team.member[X]; x < near.w; x += team.size[X]) {
            Sample four = sample_of(box, result.zw, near.xy + ivec2(y, x), vec2(0.0), map_size());
            vec4 corners[4], value = vec4(0.0);
            [[unroll]] for (int i = 0; i < 4; i++) {
                corners[i] = load_pixel(box.image, result[C], corner_cell(four, i));
            }
            [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                vec4 cells = vec4(corners[0][lane], corners[1][lane], corners[2][lane], corners[3][lane]);
                float sum = with_sample(0.0, cells, corner_weights(four), vec2(four.y.fraction, four.x.fraction));
                value[lane] = four.y.lands && four.x.lands ? sum : 0.0;
            }
            accumulate(total, lost, floatBitsToUint(value), team.has_many_terms);
        }
    }
    return floatBitsToUint(uintBitsToFloat(total) / (float(sample_count(box, Y)) * float(sample_count(box, X))));
}

uvec4 reduce_pixel(ivec4 result, Team team) {
    if (box.image < 0) {
        return constant_partial(BAD_BITS, team);
    }
    if (!has_samples()) {
        return reduce_cells(result, team);
    }
    if (min(sample_count(box, Y), sample_count(box, X)) <= 0) {
        return constant_partial(sample_count(box, Y) == 0 || sample_count(box, X) == 0 ? EMPTY_BITS : 0, team);
    }
    return has_lists ? sum_lists(result, team) : sum_samples(result, team);
}

void keep_partial(int pixel, uvec4 partial) {
    put_pixel(pixel, pixel_result(partial));
}

// The whole group calls this. It returns the most taps of a bin, roughly.
ivec2 start_box(bool live) {
    if (!has_samples()) {
        box = read_box(tile_image);
        box.image = live ? box.image : -1;
        vec2 bin = GEOMETRY == BOX_CELLS_INTEGER_EDGES ? vec2(floatBitsToInt(box.bin)) : box.bin;
        bool is_length = GEOMETRY == BOX_CELLS_INTEGER_EDGES || GEOMETRY == BOX_CELLS_ROUNDED_LENGTH;
        return min(ivec2(is_length ? bin / vec2(OUT_SIZE.zw) : bin) + 2, box.reach.yw - box.reach.xz);
    }
    if (gl_LocalInvocationID.x == 0u) {
        Box read = read_box(tile_image);
        read.image = live ? read.image : -1;
        shared_box = read;
    }
    clear_lists();
    barrier();
    box = shared_box;
    return list_bins();
}

void crop_tile(bool live) {
    ivec2 taps = clamp(start_box(live), 1, 32768);
    int members = min(1 << findMSB(max(taps[Y] * taps[X] / TAPS_PER_MEMBER, divide_up(GROUP, TILE_PIXELS))), GROUP);
    int columns = min(1 << findMSB(max(taps[X] / 2, 1)), members);
    bool has_many_terms = taps[Y] * taps[X] > PLAIN_TERMS / 2 * members;
    reduce_tile(HAS_TEAMS != 0 ? ivec2(members / columns, columns) : ivec2(1), HAS_TEAMS != 0 && has_many_terms);
    finish_tile();
    barrier();
}

void main() {
    int live = COUNTED != 0 ? live_rows(count_word(slot_origin(COUNT_SLOT))) : BATCH;
    int across = divide_up(STORED_COLUMNS, TILE_COLUMNS), down = divide_up(STORED_ROWS, TILE_ROWS);
    uint tiles = uint((CLEARS_UNUSED_ROWS != 0 ? BATCH : live) * (OUT_SIZE[C] / LANES) * down * across);
    for (uint tile = group_index(); tile < tiles; tile += grid_groups()) {
        uint rest = tile;
        int x = take_digit(rest, across), y = take_digit(rest, down);
        start_tile(uvec3(x, y, rest));
        crop_tile(tile_image < live);
    }
}
