// A team of neighbouring invocations shares each pixel of a tile, so that they fetch neighbouring texels.
//
// Hooks:
//   uvec4 reduce_pixel(ivec4 result, Team team) { return uvec4(0); } // One member's share, already divided.
//   void keep_partial(int pixel, uvec4 partial) {}                   // Takes a pixel's combined shares.
#ifndef PIXEL_TEAMS_GLSL
#define PIXEL_TEAMS_GLSL
#include "image/pixel_reduction.glsl"
#include "image/pixel_stores.glsl"

OPTION(HAS_TEAMS);
OPTION(BATCH_ROWS); // The taps that a member fetches before it needs the first.
OPTION(BATCH_COLUMNS);

// The sizes are powers of two.
struct Team {
    ivec2 size, member;
    bool has_many_terms; // A member may add more batches than a plain sum allows.
};

uvec4 reduce_pixel(ivec4 result, Team team);
void keep_partial(int pixel, uvec4 partial);

bool leads(Team team) {
    return team.member == ivec2(0);
}

// A member's share of `taps` cells from `first` on. No rectangle of the tile has more than `most` taps.
uvec4 reduce_rectangle(int image, int channel, ivec2 first, ivec2 step, ivec2 taps, ivec2 most, bool full, Team team) {
    const int BATCH = BATCH_ROWS * BATCH_COLUMNS;
    uvec4 total = no_pixels();
    ivec4 lost = ivec4(0);
    for (int y = 0; y < most[Y]; y += team.size[Y] * BATCH_ROWS) {
        for (int x = 0; x < most[X]; x += team.size[X] * BATCH_COLUMNS) {
            ivec2 corner = ivec2(y, x) + team.member;
            vec4 pixels[BATCH];
            [[unroll]] for (int i = 0; i < BATCH; i++) {
                ivec2 tap = corner + ivec2(i / BATCH_COLUMNS, i % BATCH_COLUMNS) * team.size;
                pixels[i] = vec4(0.0);
                if (full || all(lessThan(tap, taps))) {
                    pixels[i] = load_pixel(image, channel, first + tap * step);
                }
            }
            uvec4 batch;
            [[unroll]] for (int i = 0; i < BATCH; i++) {
                ivec2 tap = corner + ivec2(i / BATCH_COLUMNS, i % BATCH_COLUMNS) * team.size;
                uvec4 partial = pixel_partial(pixels[i], tap[Y] * taps[X] + tap[X]);
                if (REDUCTION == REDUCE_MAX) {
                    partial = mix(no_pixels(), partial, bvec4(full || all(lessThan(tap, taps))));
                }
                batch = i == 0 ? partial : add_pixels(batch, partial);
            }
            accumulate(total, lost, batch, team.has_many_terms);
        }
    }
    return total;
}

shared uint team_partials[HAS_TEAMS != 0 ? LANES * GROUP : 1];

// Each step adds up to eight neighbours, and packs the sums together. So invocation i gets the total of team i.
uvec4 combine_teams(uvec4 partial, int members) {
    int local = int(gl_LocalInvocationID.x);
    for (int sums = GROUP; HAS_TEAMS != 0 && members > 1; members /= 8) {
        int terms = min(members, 8);
        [[unroll]] for (int lane = 0; lane < LANES; lane++) {
            team_partials[lane * GROUP + local] = partial[lane];
        }
        barrier();
        sums >>= findMSB(terms);
        if (local < sums) {
            [[unroll]] for (int i = 0; i < 8; i++) {
                if (i < terms) {
                    uvec4 term = uvec4(0u);
                    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
                        term[lane] = team_partials[lane * GROUP + local * terms + i];
                    }
                    partial = i == 0 ? term : add_pixels(partial, term);
                }
            }
        }
        barrier();
    }
    return partial;
}

// The whole group calls this, with one size.
void reduce_tile(ivec2 team_size, bool has_many_terms) {
    int local = int(gl_LocalInvocationID.x), members = team_size[Y] * team_size[X], teams = GROUP >> findMSB(members);
    Team team = Team(team_size, ivec2(local >> findMSB(team_size[X]), local) & (team_size - 1), has_many_terms);
    for (int first = 0; first < TILE_PIXELS; first += teams) {
        int pixel = first + (local >> findMSB(members));
        ivec4 cell = pixel_cell(pixel_of(pixel));
        uvec4 partial = no_pixels();
        if (pixel < TILE_PIXELS && is_stored(cell) && !in_border(result_cell(cell))) {
            partial = reduce_pixel(result_cell(cell), team);
        }
        partial = combine_teams(partial, members);
        if (local < min(teams, TILE_PIXELS - first)) {
            keep_partial(pixel_of(first + local), partial);
        }
    }
}

#endif
