// Which bins of a box weigh on a cell, and how much.
#ifndef BOX_GRADIENT_GLSL
#define BOX_GRADIENT_GLSL
#include "box_geometry.glsl"

// The bins [x, y) that may read the cells whose span_around is `span`.
ivec2 bins_within(Box box, int axis, vec2 span) {
    return steps_within(box.start[axis], box.bin[axis], bin_count(axis), span);
}

// Those of the rows of bins [x, y) that this pass takes.
ivec2 own_bin_rows(ivec2 rows) {
    return clamp(rows, push.other_begin[1], push.other_begin[1] + push.other_extent[1]);
}

// The weight that bin j of an upright box gives a cell along one axis. Two axes' weights multiply to the derivative.
float bin_weight(Box box, int axis, int j, int cell) {
    int size = axis == Y ? IN_SIZE[H] : IN_SIZE[W];
    if (!has_samples()) {
        ivec2 edges = bin_cells(box, axis, j, size);
        return cell < edges.x || cell >= edges.y ? 0.0 : INDEX_TYPE != 0 ? 1.0 : 1.0 / float(edges.y - edges.x);
    }
    ivec2 samples = samples_within(box, axis, j, vec2(cell - 1, cell + 1));
    float weight = 0.0;
    for (int t = samples.x; t < samples.y; t++) {
        weight += weight_on(taps_at(sample_position(box, axis, j, t, size, 0.0), size), cell);
    }
    return weight / float(max(sample_count(box, axis), 1));
}

#endif
