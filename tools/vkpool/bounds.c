#include "bounds.h"

#include <math.h>
#include <string.h>

#include "formats/text.h"
#include "formats/workloads.h"
#include "job.h"

#define SUM_BOUND 0x1p-17
#define NORM_BOUND 0x1p-15
#define MILD_EXPONENT 32       /* Beyond it, or below its reciprocal, the bound of a norm grows. */
#define ROTATION_BOUND 0x1p-20 /* For each cell of the map's height and width. */
#define FLUSHED 0x1p-120       /* A device may take subnormal terms as 0. */

/* What a result is made of. The gradient of a maximum is a sum, and that of a copy is a copy. */
typedef enum arithmetic { COPY, MAXIMUM, SUM, NORM, SAMPLES, ROTATED_SAMPLES } arithmetic;

/* The first row whose two parts are in the problem string holds. What no row names is a maximum, so a new sum is held
 * to exactness until it has its row. */
static const struct {
    const char *name, *key;
    arithmetic kind;
} operators[] = {
    {".max_unpool ", "", COPY},
    {"darknet.maxpool ", " antialiasing=0 ", MAXIMUM},
    {"darknet.maxpool ", " antialiasing=", SUM},
    {"avg_pool ", "", SUM},
    {"avgpool ", "", SUM},
    {"average_pool", "", SUM},
    {".ps_roi_pool ", "", SUM},
    {"acl.pooling ", " pool_type=avg ", SUM},
    {"cldnn.roi_pooling ", " mode=average ", SUM},
    {"torch.interpolate ", " mode=bilinear ", SUM},
    {"torch.interpolate ", " mode=area ", SUM},
    {"image.downsample ", " reduction=m", MAXIMUM},
    {"image.downsample ", "", SUM},
    {"lp_pool ", "", NORM},
    {".l2_pool", "", NORM},
    {"acl.pooling ", " pool_type=l2 ", NORM},
    {"roi_align ", "", SAMPLES},
    {".roi_pooler ", "=ROIPool ", MAXIMUM},
    {".roi_pooler ", "=ROIAlignRotated ", ROTATED_SAMPLES},
    {".roi_pooler ", "", SAMPLES},
    {"cldnn.roi_pooling ", "bilinear ", SAMPLES},
    {"roi_align_rotated ", "", ROTATED_SAMPLES},
};

static arithmetic arithmetic_of(const vkp_problem *problem) {
    char text[2 * VKP_PROBLEM_TEXT_SIZE];
    const char *name = vkp_problem_operator(problem)->name;
    (void)vkp_problem_print(problem, text, sizeof text);
    text_append(text, sizeof text, " %s ", name); /* It may have been printed by another. */
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (strstr(text, operators[i].name) && strstr(text, operators[i].key)) {
            return operators[i].kind;
        }
    }
    return MAXIMUM;
}

static bool is_scaled(const vkp_problem *problem) {
    return vkp_problem_has(problem, "channel_scale") || vkp_problem_has(problem, "channel_bias");
}

/* A copy of what the pass reads, with floats as f32, so that its results are not rounded to a narrow type. */
static bool widen(const vkp_problem *problem, const role_arrays *arrays, bool backward, job *wide, failure *why) {
    *wide = (job){.problem = *problem};
    const bool floats = number_type_is_float(arrays->of[VKP_INPUT].type);
    if (floats) {
        (void)vkp_problem_set(&wide->problem, "type", "f32", NULL);
    }
    if (vkp_problem_has(problem, "output_type") || is_scaled(problem)) {
        (void)vkp_problem_set(&wide->problem, "output_type", "f32", NULL);
    }
    if (!job_find_needs(wide, floats ? VKP_F32 : number_type_to_vkp(arrays->of[VKP_INPUT].type), why)) {
        return false;
    }
    FOR_EACH_ROLE (role) {
        const array *given = &arrays->of[role];
        const bool result = role == VKP_OUTPUT || (role == VKP_INDICES && wide->needs.index_type == VKP_TYPE_NONE);
        if (given->data && !result && (backward || role < VKP_GRAD_OUTPUT) &&
            !array_copy(given, number_type_is_float(given->type) ? number_type_of(VKP_F32) : given->type,
                        &wide->arrays.of[role], why)) {
            return false;
        }
    }
    return true;
}

/* Returns the largest of the new values. One that is not finite makes its results so too, and they have no bound. */
static double make_absolute(array *values) {
    double peak = 0;
    for (size_t i = 0; i < values->count; i++) {
        const double size = isfinite(array_get(values, i)) ? fabs(array_get(values, i)) : 0;
        array_set(values, i, size);
        peak = fmax(peak, size);
    }
    return peak;
}

/* Returns the largest of the key's new values; `otherwise` if it is not stated. */
static double make_key_absolute(vkp_problem *problem, const char *key, double otherwise) {
    char list[256] = "";
    double largest = 0;
    for (int i = 0; !isnan(problem_number(problem, key, i, NAN)); i++) {
        const double size = fabs(problem_number(problem, key, i, 0));
        text_append(list, sizeof list, "%s%.9g", i > 0 ? "," : "", size);
        largest = fmax(largest, size);
    }
    return vkp_problem_set(problem, key, list, NULL) == VKP_OK ? largest : otherwise;
}

/* Makes the job give M, and returns P. A key that changes the size of a result has its place here. */
static double make_terms_absolute(job *wide, arithmetic kind, bool backward) {
    if (vkp_problem_has(&wide->problem, "activation")) { /* A clamp would hide the size of the terms. */
        (void)vkp_problem_set(&wide->problem, "activation", "none", NULL);
    }
    array *arrays = wide->arrays.of;
    double peak = 0;
    for (int level = 0; level < VKP_MAX_LEVELS; level++) {
        if (!backward || kind == NORM) { /* Otherwise the input is no term, but picks the winners. */
            peak = fmax(peak, make_absolute(&arrays[VKP_INPUT + level]));
        }
        (void)make_absolute(&arrays[VKP_GRAD_INPUT + level]);
    }
    (void)make_key_absolute(&wide->problem, "channel_bias", 0);
    return backward ? make_absolute(&arrays[VKP_GRAD_OUTPUT])
                    : peak * make_key_absolute(&wide->problem, "channel_scale", 1);
}

static double share_of(const job *built, arithmetic kind, bool backward) {
    const vkp_tensor map = vkp_op_tensor(&built->forward, VKP_INPUT);
    if (kind == ROTATED_SAMPLES) {
        return SUM_BOUND + ROTATION_BOUND * (double)(map.shape[2] + map.shape[3]);
    }
    if (kind != NORM) {
        return SUM_BOUND;
    }
    const double exponent = problem_number(&built->problem, "norm_type", 0, 2);
    return NORM_BOUND * fmax(1, fmax(backward ? exponent : 0, 1 / exponent) / MILD_EXPONENT);
}

static bool run_reference(job *wide, failure *why) {
    return job_build(wide, why) && job_run(wide, &(runner){0}, why);
}

static double rounded(number_type type, double value) {
    union {
        float single;
        uint16_t half;
    } element = {0};
    if (!number_type_is_float(type)) {
        return rint(value);
    }
    array one = {.type = type, .data = &element};
    array_set(&one, 0, value);
    return array_get(&one, 0);
}

/* Turns M into the bound. Two right sums round to the same f16 or bf16, unless the bound reaches across a tie. */
static void settle(array *magnitudes, const array *sums, number_type type, double share, double peak) {
    for (size_t i = 0; i < magnitudes->count; i++) {
        const double sum = array_get(sums, i), nearest = rounded(type, sum);
        const double error = share * (fmax(fabs(array_get(magnitudes, i)), fabs(sum)) + peak) + FLUSHED;
        const double bound = fmax(rounded(type, sum + error) - nearest, nearest - rounded(type, sum - error));
        array_set(magnitudes, i, isfinite(bound) ? bound : 0);
    }
}

bool bounds_are_zero(const vkp_problem *problem, number_type input, bool backward) {
    const arithmetic kind = arithmetic_of(problem);
    const char *name = vkp_problem_operator(problem)->name;
    const bool widens = strcmp(name, "torch.interpolate") == 0 || strcmp(name, "image.downsample") == 0;
    const bool sums = kind != COPY && (kind != MAXIMUM || backward) && (number_type_is_float(input) || widens);
    return !sums && !is_scaled(problem);
}

bool bounds_find(const vkp_problem *problem, const role_arrays *arrays, bool backward, role_arrays *bounds,
                 failure *why) {
    const arithmetic kind = arithmetic_of(problem);
    const vkp_role first = backward ? VKP_GRAD_INPUT : VKP_OUTPUT,
                   end = backward ? VKP_GRAD_INPUT + VKP_MAX_LEVELS : VKP_OUTPUT + 1;
    if (bounds_are_zero(problem, arrays->of[VKP_INPUT].type, backward)) {
        return true;
    }
    job sums = {0}, magnitudes = {0};
    bool found = widen(problem, arrays, backward, &sums, why) && widen(problem, arrays, backward, &magnitudes, why);
    const double peak = found ? make_terms_absolute(&magnitudes, kind, backward) : 0;
    found = found && run_reference(&sums, why) && run_reference(&magnitudes, why);
    for (vkp_role role = first; found && role < end; role++) {
        bounds->of[role] = magnitudes.arrays.of[role];
        magnitudes.arrays.of[role].data = NULL;
        settle(&bounds->of[role], &sums.arrays.of[role], arrays->of[role].type, share_of(&sums, kind, backward),
               kind >= SAMPLES ? peak : 0);
    }
    roles_free(&sums.arrays);
    roles_free(&magnitudes.arrays);
    return found;
}
