#include "core/fixture.h"
#include "core/numbers.h"

/* Every finite value comes back, and the floats around each midpoint go to the nearest, or the even, neighbour. */
static void check_format(uint16_t (*narrow)(float), float (*widen)(uint16_t), uint16_t infinity) {
    for (uint16_t bits = 0; bits < infinity; ++bits) {
        const uint16_t next = (uint16_t)(bits + 1);
        const float value = widen(bits);
        const float gap = next < infinity ? widen(next) - value : value - widen((uint16_t)(bits - 1));
        const float middle = value + gap / 2;
        assert_int_equal(narrow(value), bits);
        assert_int_equal(narrow(-value), bits | 0x8000);
        assert_int_equal(narrow(nextafterf(middle, 0)), bits);
        assert_int_equal(narrow(middle), bits % 2 == 0 ? bits : next);
        assert_int_equal(narrow(nextafterf(middle, INFINITY)), next);
    }
    assert_true(widen(infinity) == INFINITY);
    assert_int_equal(narrow(INFINITY), infinity);
    assert_true(isnan(widen(narrow(vkp_bits_float(0x7f800001)))));
}

static void halves_round_to_nearest_even(void **state) {
    (void)state;
    assert_true(vkp_f16_to_float(0x3c00) == 1 && vkp_f16_to_float(1) == 0x1p-24F && vkp_f16_to_float(0x7bff) == 65504);
    check_format(vkp_float_to_f16, vkp_f16_to_float, 0x7c00);
    check_format(vkp_float_to_bf16, vkp_bf16_to_float, 0x7f80);
}

static void division_rounds_down_and_up(void **state) {
    (void)state;
    for (int a = -9; a <= 9; ++a) {
        for (int b = 1; b <= 4; ++b) {
            assert_true((double)vkp_floor_divide(a, b) == floor((double)a / b));
            assert_true((double)vkp_ceil_divide(a, b) == ceil((double)a / b));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(halves_round_to_nearest_even),
                                       cmocka_unit_test(division_rounds_down_and_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
