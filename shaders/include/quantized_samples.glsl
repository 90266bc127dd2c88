// Bilinear samples of 8-bit maps, in integers: each weight is quantised on its own, and the sum is rescaled by a
// 31-bit multiplier and a shift, which round in turn.

int quantized_sample(uvec4 elements, vec4 weights) {
    int sum = 0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        int weight = int(round_away(exact_divide(weights[i], 1.0 / 255.0)));
        sum += weight * (element_to_int(elements[i], IN_TYPE) - IN_ZERO_POINT);
    }
    return sum;
}

uint finish_quantized_samples(int sum, int samples) {
    int gain = floatBitsToInt(exact_divide(intBitsToFloat(GAIN_BITS), float(samples)));
    int multiplier = ((gain & 0x7fffff) | 0x800000) << 7, shift = 126 - (gain >> 23);
    ivec2 product = wide_add(wide_multiply(sum, multiplier), ivec2(1 << 30, 0));
    int scaled = product.y << 1 | int(uint(product.x) >> 31);
    int magnitude = shift > 31 ? 0 : int((uint(abs(scaled)) + (1u << shift >> 1)) >> shift);
    int least = OUT_TYPE == TYPE_U8 ? 0 : -128;
    return int_to_element(clamp(sign(scaled) * min(magnitude, 512) + OUT_ZERO_POINT, least, least + 255), OUT_TYPE);
}
