// The bins of a group's box as lists of cells along each axis. Bilinear samples are separable, so a bin is the
// product of two short lists of weighted cells, in which samples that share a cell share an entry.
#ifndef BIN_TAPS_GLSL
#define BIN_TAPS_GLSL
#include "box_geometry.glsl"
#include "roi/bin_constants.glsl"
#include "roi/interface.h"

// A cell's offset, and its weight's bits.
shared ivec2 taps[GEOMETRY >= BOX_SAMPLES_CENTRED ? 2 * AXIS_TAPS : 1];

// `recent` has the list's last entry and the one before, which spares waiting for shared memory.
void add_tap(int start, inout int count, inout ivec4 recent, int offset, float weight) {
    if (weight == 0.0) {
        return;
    }
    bool last = count > 0 && recent.x == offset, earlier = !last && count > 1 && recent.z == offset;
    ivec2 entry = ivec2(offset, floatBitsToInt(weight + intBitsToFloat(last ? recent.y : earlier ? recent.w : 0)));
    recent = earlier ? ivec4(recent.xy, entry) : ivec4(entry, last ? recent.zw : recent.xy);
    count += int(!last && !earlier);
    taps[start + count - 1 - int(earlier)] = entry;
}

// Returns the list's first entry and its length. Cell i is at `origin` + i * `stride`.
ivec2 list_samples(Box box, int axis, int j, int size, int origin, int stride) {
    int start = axis * AXIS_TAPS, count = 0, fixed_count = axis == Y ? SAMPLES_Y : SAMPLES_X;
    // An inverted box has no adaptive samples. Its bins step backwards, so their empty lists could share a place.
    int cell = sample_count(box, axis) > 0 ? clamp(to_int(bin_start(box, axis, j)), 0, size - 1) : 0;
    start += fixed_count != 0 ? (2 * fixed_count + SPARE_FIXED_TAPS) * j : cell + SPARE_TAPS_PER_BIN * j;
    ivec2 samples = samples_within(box, axis, j, vec2(-1.0, size));
    float share = 1.0 / float(max(sample_count(box, axis), 1));
    ivec4 recent = ivec4(0);
    for (int t = samples.x; t < samples.y; t++) {
        Taps two = taps_at(sample_position(box, axis, j, t, size, 0.0), size);
        if (two.lands) {
            add_tap(start, count, recent, origin + two.low * stride, (1.0 - two.fraction) * share);
            add_tap(start, count, recent, origin + two.high * stride, two.fraction * share);
        }
    }
    return ivec2(start, count);
}

// Lengthens a list to a multiple of `width`, which is at most 4; or only to `width`, for a short row. The last cell's
// weight is divided, since a weight of 0 would turn an infinite cell into NaN.
int pad_list(int start, int count, int width, bool short_row) {
    int extra = width == 3 ? int(uint(2 * count) % 3u) : -count & (width - 1);
    extra = short_row && count > width ? 0 : extra;
    for (int i = count - 1; i < count - 1 + extra; i++) {
        ivec2 last = taps[start + i];
        taps[start + i] = taps[start + i + 1] = ivec2(last.x, floatBitsToInt(intBitsToFloat(last.y) * 0.5));
    }
    return count + extra;
}

#endif
