#include "reference/finish.h"

#include "core/numbers.h"
#include "core/tensor.h"

int64_t vkp_finish_divisor(const vkp_finish *finish, const vkp_reduced *reduced) {
    if (finish->divisor == DIVIDE_BY_FIXED) {
        return finish->fixed_divisor;
    }
    return finish->divisor == DIVIDE_BY_CELLS ? reduced->landed : reduced->padded;
}

/* The divisor is positive. */
static int64_t divide(int64_t sum, int64_t divisor, int32_t rounding) {
    const int64_t magnitude = sum < 0 ? -sum : sum;
    const int64_t twice_rest = 2 * (magnitude % divisor);
    int64_t quotient = magnitude / divisor;
    if (rounding != ROUND_TOWARD_ZERO) {
        const bool half_goes_up = rounding == ROUND_HALF_AWAY || quotient % 2 == 1;
        quotient += twice_rest > divisor || (twice_rest == divisor && half_goes_up);
    }
    return sum < 0 ? -quotient : quotient;
}

/* As a device does it, which has no 64-bit integers. */
static float wide_to_float(int64_t value) {
    const uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
    return copysignf((float)(magnitude >> 32) * 0x1p32F + (float)(uint32_t)magnitude, (float)value);
}

static float quantized_mean(const vkp_finish *finish, const vkp_reduced *reduced, float divisor) {
    const float zero = (float)finish->output_zero_point;
    if (vkp_sums_in_order(finish)) {
        return rintf((float)reduced->value / divisor / finish->output_scale + zero);
    }
    if (finish->rounding == ROUND_F32_BY_AXIS) {
        const vkp_span *axis = reduced->cells->axis;
        const float gain = 1 / (float)axis[AXIS_D].count / (float)axis[AXIS_H].count / (float)axis[AXIS_W].count;
        return rintf(wide_to_float((int64_t)reduced->value) * gain);
    }
    const float gain = finish->input_scale / (finish->output_scale * divisor);
    const float mean = wide_to_float((int64_t)reduced->value - reduced->landed * finish->pad_value) * gain;
    return finish->rounding == ROUND_F32_WITH_ZERO ? rintf(mean + zero) : rintf(mean) + zero;
}

static float finish_integer(const vkp_description *op, const vkp_stage *stage, const vkp_reduced *reduced,
                            int64_t divisor) {
    const vkp_finish *finish = &stage->finish;
    if (finish->rounding >= ROUND_F32_WITH_ZERO) {
        const float least = (float)vkp_type_least(vkp_result_tensor(op)->type);
        return fminf(fmaxf(quantized_mean(finish, reduced, (float)divisor), least), least + UINT8_MAX) + 0.0F;
    }
    int64_t value = (int64_t)reduced->value;
    if (stage->reduction.kind != REDUCE_MAX) {
        value = divide(value + (divisor - reduced->landed) * finish->pad_value, divisor, finish->rounding);
    }
    if (!finish->remaps) {
        return (float)value;
    }
    const int32_t byte = op->table[(uint8_t)value];
    return (float)(byte > vkp_type_greatest(vkp_result_tensor(op)->type) ? byte - 256 : byte);
}

static float finish_float(const vkp_stage *stage, const vkp_reduced *reduced, int64_t divisor) {
    const vkp_finish *finish = &stage->finish;
    double value = reduced->value * finish->multiplier / (double)divisor;
    if (stage->reduction.kind == REDUCE_POWER) {
        value = pow(value, 1 / (double)stage->reduction.exponent);
    }
    if (finish->clamps && (value < finish->lowest || value > finish->highest)) {
        return value < finish->lowest ? finish->lowest : finish->highest;
    }
    return (float)value;
}

float vkp_finish_value(const vkp_description *op, const vkp_stage *stage, const vkp_reduced *reduced) {
    const int64_t divisor = vkp_finish_divisor(&stage->finish, reduced);
    if (divisor == 0) {
        return stage->finish.empty_value;
    }
    return vkp_type_in(vkp_result_tensor(op)->type, TYPES_FLOAT) ? finish_float(stage, reduced, divisor)
                                                                 : finish_integer(op, stage, reduced, divisor);
}

/* The gain is split into a 31-bit fraction and a shift, and each is rounded on its own. */
float vkp_finish_quantized_samples(const vkp_description *op, const vkp_stage *stage, const vkp_reduced *reduced) {
    const int64_t one = INT64_C(1) << 31;
    int exponent = 0;
    const int64_t fraction = (int64_t)(frexpf(stage->roi.quantized_gain / (float)reduced->padded, &exponent) * 0x1p31F);

    /* floor((sum*fraction + 2^30) / 2^31), in two parts that cannot overflow. */
    const int64_t sum = (int64_t)reduced->value;
    const int64_t high = vkp_floor_divide(sum, one);
    const int64_t scaled = high * fraction + ((sum - high * one) * fraction + one / 2) / one;

    const vkp_tensor *output = vkp_result_tensor(op);
    const int64_t shifted = divide(scaled, INT64_C(1) << vkp_clamp(-exponent, 0, 61), ROUND_HALF_AWAY);
    return (float)vkp_clamp(shifted + output->zero_point, vkp_type_least(output->type),
                            vkp_type_greatest(output->type));
}
