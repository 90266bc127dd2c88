// Windows of any size on pixels, each read whole by its team. Where windows are too few to fill the device, a team
// spans several groups, and a second pass merges their partial results.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "constants/image_windows.h"
#include "image/live_tiles.glsl"
#include "image/pixel_teams.glsl"
#include "window_geometry.glsl"

// Of the largest window, and of its team. They are constants unless a resized plan has outgrown its windows.
SIZE(WINDOW_ROWS);
SIZE(WINDOW_COLUMNS);
SIZE(TEAM_ROWS);
SIZE(TEAM_COLUMNS);
OPTION(MANY_TERMS);

OPTION(FULL_BATCHES); // Every window has that size, and its team's batches cover it exactly.
OPTION(CHUNK_ROWS);   // The groups that share a tile, which is then one pixel.
OPTION(CHUNK_COLUMNS);
OPTION(MERGES);

const int CHUNKS = CHUNK_ROWS * CHUNK_COLUMNS;

WRITES(SLOT_EXTRA, chunks)

uvec3 tile_place;
ivec2 chunk;

uint chunk_address(int number) {
    uint tile = (tile_place.z * uint(STORED_ROWS) + tile_place.y) * uint(STORED_COLUMNS) + tile_place.x;
    return slot_origin(SLOT_EXTRA) + 16u * (tile * uint(CHUNKS) + uint(number));
}

uvec4 reduce_pixel(ivec4 result, Team team) {
    if (MERGES != 0) {
        uvec4 total = no_pixels();
        [[unroll]] for (int first = 0; first < CHUNKS; first += TEAM_COLUMNS) {
            if (first + team.member[X] < CHUNKS) {
                total = add_pixels(total, chunks_vector(chunk_address(first + team.member[X]), 4));
            }
        }
        return total;
    }
    team.member += chunk * team.size;
    team.size *= ivec2(CHUNK_ROWS, CHUNK_COLUMNS);
    Window window = window_of(result);
    ivec2 most_taps = ivec2(WINDOW_ROWS, WINDOW_COLUMNS), taps = FULL_BATCHES != 0 ? most_taps : window.counts.cells.zw;
    uvec4 partial =
        reduce_rectangle(tile_image, result[C], window.first.zw, DILATION.zw, taps, most_taps, FULL_BATCHES != 0, team);
    return divided(partial, window.counts, leads(team));
}

void keep_partial(int pixel, uvec4 partial) {
    if (CHUNKS > 1 && MERGES == 0) {
        chunks_store_vector(chunk_address(chunk[Y] * CHUNK_COLUMNS + chunk[X]), 4, partial);
    } else {
        put_pixel(pixel, pixel_result(partial));
    }
}

void run_tile(uvec3 place) {
    tile_place = place;
    chunk =
        MERGES != 0 ? ivec2(0) : ivec2(take_digit(tile_place.y, CHUNK_ROWS), take_digit(tile_place.x, CHUNK_COLUMNS));
    start_tile(tile_place);
    reduce_tile(ivec2(TEAM_ROWS, TEAM_COLUMNS), MANY_TERMS != 0);
    if (CHUNKS == 1 || MERGES != 0) {
        finish_tile();
    }
}

void main() {
    run_live_tiles();
}
