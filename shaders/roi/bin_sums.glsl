// What the fast kernels share in summing bilinear samples.
#ifndef BIN_SUMS_GLSL
#define BIN_SUMS_GLSL
#include "box_records.glsl"
#include "running.glsl"

bool may_have_many_taps() {
    return SAMPLES_Y * SAMPLES_X == 0 || 4 * SAMPLES_Y * SAMPLES_X > PLAIN_TERMS;
}

// `many` says that the sum may have more than PLAIN_TERMS.
ivec2 add_term(ivec2 sum, float term, bool many) {
    return many ? running_add_many(sum, float_partial(term)) : running_add(sum, float_partial(term));
}

// What a bin without samples gives, and what the others' sums start from.
float sum_start(Box box) {
    bool sampleless = sample_count(box, Y) <= 0 || sample_count(box, X) <= 0;
    return element_to_float(box.image < 0 ? bad_element()
                            : sampleless  ? sampleless_element(box.samples)
                                          : 0u,
                            OUT_TYPE);
}

#endif
