/* Each backward pass against its forward pass, and the gradients that are not derivatives. */
#include <math.h>

#include "core/fixture.h"

typedef struct subject {
    const char *problem, *tensors;
    const char *given; /* The boxes, or an unpooling's indices. */
} subject;

#define BOXES "1 0.7 1.2 5.1 3.9  0 -2 -1 9 4.4  0 3 3 1 1  1 nan 0 1 1  1 2 2 2.2 2.3"

static const subject subjects[] = {
    {"torch.max_pool kernel_size=3,2 stride=2,1 padding=1,0 dilation=1,2 ceil_mode=1", "2x2x6x5", NULL},
    {"torch.max_pool kernel_size=2 stride=1 return_indices=1 layout=nhwc", "1x2x3x3x4", NULL},
    {"torch.avg_pool kernel_size=3 stride=2 padding=1 ceil_mode=1", "1x2x6x5", NULL},
    {"torch.avg_pool kernel_size=3 stride=1 padding=1 count_include_pad=0", "2x1x7", NULL},
    {"torch.avg_pool kernel_size=2 stride=1 divisor_override=-3", "1x1x3x3x3", NULL},
    {"torch.lp_pool norm_type=2 kernel_size=3,2 stride=2 ceil_mode=1", "1x2x6x5", NULL},
    {"torch.lp_pool norm_type=1.5 kernel_size=3 stride=1", "1x2x7", NULL},
    {"torch.adaptive_max_pool output_size=4,7", "1x2x6x5", NULL},
    {"torch.adaptive_avg_pool output_size=4,7", "1x2x6x5", NULL},
    {"torch.max_unpool kernel_size=2", "1x2x4 indices=i64:1x2x4", "7 0 9 3"},
    {"torch.spp kernel_sizes=5,3 reverse=1", "2x2x4x5", NULL},
    {"darknet.maxpool size=3 stride=2 train=1", "2x2x6x5", NULL},
    {"darknet.maxpool maxpool_depth=1 out_channels=2 train=1", "2x5x2x2", NULL},
    {"darknet.maxpool size=2 stride=2 antialiasing=1 train=1", "2x1x6x5", NULL},
    {"darknet.maxpool size=3 stride_x=2 antialiasing=2 train=1", "1x2x6x5", NULL},
    {"darknet.local_avgpool size=2 padding=0", "1x2x4x5", NULL},
    {"darknet.avgpool", "2x2x3x5", NULL},
    {"torchvision.roi_pool output_size=2,3", "2x2x5x6 boxes=5x5", BOXES},
    {"torchvision.ps_roi_pool output_size=2", "1x4x6x7 boxes=1x5", "0 0 1 5 4"},
    {"torchvision.roi_align output_size=2,3", "2x2x5x6 boxes=5x5", BOXES},
    {"torchvision.roi_align output_size=2 sampling_ratio=2 aligned=1 layout=nhwc", "2x2x5x6 boxes=5x5", BOXES},
    {"torchvision.ps_roi_align output_size=2,1 sampling_ratio=3", "2x4x5x6 boxes=5x5", BOXES},
    {"torchvision.multiscale_roi_align output_size=2 sampling_ratio=0 scales=1,0.5 canonical_scale=3 canonical_level=1",
     "2x1x5x6 input1=2x1x3x3 boxes=5x5", BOXES},
    {"detectron2.roi_align_rotated output_size=2,3 spatial_scale=0.5 sampling_ratio=0", "2x2x5x6 boxes=2x6",
     "1 6 5 7 4 33  0 1 2 60 50 -100"},
};

static double weight(int64_t element) {
    return (double)(element * 7 % 11) / 4 - 1.125;
}

static double loss(const fixture *f) {
    fixture_run(f);
    double sum = 0;
    for (int64_t i = fixture_count(f, VKP_OUTPUT) - 1; i >= 0; --i) {
        sum += weight(i) * fixture_get(f, VKP_OUTPUT, i);
    }
    return sum;
}

/* The inputs differ by at least 1/64, so a step of 1/256 changes no winner. */
static double slope(const fixture *f, vkp_role role, int64_t element) {
    const double step = 1.0 / 256;
    const double value = fixture_get(f, role, element);
    fixture_put(f, role, element, value + step);
    const double above = loss(f);
    fixture_put(f, role, element, value - step);
    const double below = loss(f);
    fixture_put(f, role, element, value);
    return (above - below) / (2 * step);
}

static void check_subject(const subject *s, bool save_winners) {
    vkp_op op = must_build(s->problem, s->tensors);
    assert_int_equal(save_winners ? vkp_op_save_winners(&op, NULL) : VKP_OK, VKP_OK);
    fixture forward = fixture_of(op);
    if (s->given) {
        fixture_set(&forward, fixture_count(&forward, VKP_BOXES) > 0 ? VKP_BOXES : VKP_INDICES, s->given);
    }
    for (vkp_role role = VKP_INPUT; role <= VKP_INPUT + 1; ++role) {
        for (int64_t i = 0; i < fixture_count(&forward, role); ++i) {
            fixture_put(&forward, role, i, 0.5 + (double)(i * 100 % 251) / 64);
        }
    }
    fixture_run(&forward);
    fixture backward = forward;
    fixture_turn_back(&backward, VKP_GRADIENT_OVERWRITE);
    for (int64_t i = 0; i < fixture_count(&backward, VKP_GRAD_OUTPUT); ++i) {
        fixture_put(&backward, VKP_GRAD_OUTPUT, i, weight(i));
    }
    fixture_run(&backward);

    for (vkp_role role = VKP_INPUT; role <= VKP_INPUT + 1; ++role) {
        double total = 0;
        for (int64_t i = 0; i < fixture_count(&forward, role); ++i) {
            const double got = fixture_get(&backward, (vkp_role)(VKP_GRAD_INPUT + role), i);
            const double expected = slope(&forward, role, i);
            if (!(fabs(got - expected) <= 5e-4)) {
                fail_msg("%s: the gradient of %s[%d] is %g, but the slope is %g", s->problem, vkp_role_name(role),
                         (int)i, got, expected);
            }
            total += fabs(got);
        }
        assert_true(total > 0.5 || fixture_count(&forward, role) == 0);
    }
    fixture_free(&backward);
}

static void gradients_are_the_slopes(void **state) {
    (void)state;
    for (size_t i = 0; i < VKP_COUNT(subjects); ++i) {
        check_subject(&subjects[i], false);
        check_subject(&subjects[i], true);
    }
}

typedef struct example {
    const char *problem, *tensors, *input, *boxes, *indices, *grad_output, *grad_input;
} example;

static const example examples[] = {
    /* Darknet adds to what was there, and divides by the whole window. */
    {"darknet.local_avgpool size=2", "1x1x1x2", "0", NULL, NULL, "4 8", "78 80"},
    /* The last row and column are never read, but get a share. */
    {"torchvision.ps_roi_pool output_size=1", "1x1x2x2 boxes=1x5", "0", "0 0 0 2 2", NULL, "4", "1 1 1 1"},
    {"torch.max_unpool kernel_size=1", "1x1x3 indices=i32:1x1x3", "0", NULL, "1 1 3", "5 6 7", "6 6 0"},
    {"torch.lp_pool norm_type=2 kernel_size=2", "1x1x4", "0 0 3 -4", NULL, NULL, "5", "0 0 3 -4"},
    /* Each slice has the first winner of its own window. */
    {"torch.spp kernel_sizes=3,5 include_input=0", "1x1x1x4", "1", NULL, NULL, "1 1 1 1 10 10 10 10", "32 11 1 0"},
    {"torchvision.roi_pool output_size=1", "1x1x1x2 boxes=1x5", "nan -inf", "0 0 0 1 0", NULL, "1", "0 0"},
    {"torchvision.roi_align output_size=1", "1x1x1x1 boxes=3x5", "0", "0 0 0 1 1", NULL, "1e8 1 -1e8", "1"},
    {"torchvision.roi_align output_size=1", "1x1x1x2 boxes=0x5", "0", NULL, NULL, "1", "0 0"},
    {"torchvision.roi_align output_size=1", "2x1x1x1 boxes=3x5", "0", "0 nan 1 nan 3  0 inf 1 inf 3  2 0 0 1 1", NULL,
     "1", "0 0"},
    /* An index counts only within its own window. */
    {"torch.max_pool kernel_size=2 return_indices=1", "1x1x8", "0", NULL, "1 0 -1 4294967302", "5", "0 5 0 0 0 0 0 0"},
    {"torch.max_pool kernel_size=2 dilation=2 stride=3 return_indices=1", "1x1x6", "0", NULL, "1 5", "5",
     "0 0 0 0 0 5"},
    {"darknet.maxpool train=1", "1x2x1x1", "0", NULL, "1 1", "5", "77 82"},
};

static void examples_hold(void **state) {
    (void)state;
    for (const example *e = examples; e < examples + VKP_COUNT(examples); ++e) {
        fixture f = fixture_of(must_build(e->problem, e->tensors));
        fixture_turn_back(&f, VKP_GRADIENT_DEFAULT);
        fixture_set(&f, VKP_INPUT, e->input);
        fixture_set(&f, VKP_BOXES, e->boxes);
        fixture_set(&f, VKP_INDICES, e->indices);
        fixture_set(&f, VKP_GRAD_OUTPUT, e->grad_output);
        fixture_run(&f);
        fixture_expect(&f, VKP_GRAD_INPUT, e->grad_input);
        fixture_free(&f);
    }
}

static void any_gradient_can_accumulate(void **state) {
    (void)state;
    fixture f = fixture_of(must_build("torch.avg_pool kernel_size=2", "f16:1x1x3"));
    fixture_turn_back(&f, VKP_GRADIENT_ACCUMULATE);
    fixture_set(&f, VKP_GRAD_OUTPUT, "2");
    fixture_run(&f);
    fixture_expect(&f, VKP_GRAD_INPUT, "78 78 77");
    fixture_free(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_are_the_slopes),
        cmocka_unit_test(examples_hold),
        cmocka_unit_test(any_gradient_can_accumulate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
