#include "bench/data.h"

#include <math.h>
#include <string.h>

#include "parallel.h"

#define PI 3.14159265358979323846
#define PALETTE_SIZE 65536
#define PIECE_ELEMENTS ((size_t)1 << 20)

bool bench_ops_build(const workload *work, const vkp_tensors *tensors, const vkp_backward_desc *gradients,
                     bench_ops *ops, failure *why) {
    vkp_error error;
    if (vkp_problem_build(&work->problem, tensors, &ops->forward, &error) != VKP_OK ||
        (work->live_boxes >= 0 && vkp_op_count_boxes(&ops->forward, VKP_UNUSED_ROWS_KEEP, &error) != VKP_OK)) {
        return FAIL_WITH(why, &error);
    }
    ops->timed = ops->forward;
    if (!work->backward) {
        return true;
    }
    vkp_backward_desc desc = gradients ? *gradients : (vkp_backward_desc){0};
    desc.mode = VKP_GRADIENT_OVERWRITE;
    if (vkp_op_save_winners(&ops->forward, &error) != VKP_OK ||
        vkp_op_backward(&ops->forward, &desc, &ops->timed, &error) != VKP_OK) {
        return FAIL_WITH(why, &error);
    }
    return true;
}

vkp_plan_desc bench_plan_desc(const workload *work, const bench_ops *planned) {
    return (vkp_plan_desc){.op = &planned->timed,
                           .resizable = work->resizable,
                           .regions = work->regions,
                           .host_scratch = true,
                           .input_image = {work->image ? work->image->format : VK_FORMAT_UNDEFINED,
                                           work->tensors.input.shape[0] > 1, VKP_SRGB_STORED}};
}

bool bench_ops_save_winners(const bench_ops *ops) {
    return role_is_written(&ops->forward, VKP_INDICES) && role_is_read(&ops->timed, VKP_INDICES);
}

/* SplitMix64. */
static uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static double uniform(uint64_t *state) {
    return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-52;
}

static double log_uniform(uint64_t *state, double least, double greatest) {
    return least * pow(greatest / least, uniform(state));
}

typedef struct fill {
    array *values;
    array palette;
    uint64_t seed;
} fill;

static bool fill_piece(void *user, size_t piece, failure *why) {
    (void)why;
    const fill *work = user;
    const size_t size = work->palette.type.size, begin = piece * PIECE_ELEMENTS;
    const size_t end = work->values->count - begin < PIECE_ELEMENTS ? work->values->count : begin + PIECE_ELEMENTS;
    void *values = work->values->data;
    const void *palette = work->palette.data;
    uint64_t state = work->seed << 32 | piece, bits = 0;
    for (size_t i = begin; i < end; i++, bits /= PALETTE_SIZE) {
        if (i % 4 == 0) {
            bits = random_bits(&state);
        }
        if (size == 4) {
            ((uint32_t *)values)[i] = ((const uint32_t *)palette)[bits % PALETTE_SIZE];
        } else if (size == 2) {
            ((uint16_t *)values)[i] = ((const uint16_t *)palette)[bits % PALETTE_SIZE];
        } else {
            ((uint8_t *)values)[i] = ((const uint8_t *)palette)[bits % PALETTE_SIZE];
        }
    }
    return true;
}

/* Standard normal floats, or uniform integers. Drawing from a palette costs a nanosecond an element. */
static bool fill_random(array *values, uint64_t seed, failure *why) {
    fill work = {values, {.type = values->type, .rank = 1, .shape = {PALETTE_SIZE}}, seed};
    if (!array_allocate(&work.palette, why)) {
        return false;
    }
    const bool floats = values->type.kind == FLOAT || values->type.kind == BFLOAT;
    for (size_t i = 0; floats && i < PALETTE_SIZE; i++) {
        const double radius = sqrt(-2 * log(uniform(&seed)));
        array_set(&work.palette, i, radius * cos(2 * PI * uniform(&seed)));
    }
    for (size_t i = 0; !floats && i < array_bytes(&work.palette); i++) {
        ((uint8_t *)work.palette.data)[i] = (uint8_t)random_bits(&seed);
    }
    const bool filled = parallel_for((values->count + PIECE_ELEMENTS - 1) / PIECE_ELEMENTS, fill_piece, &work, why);
    array_free(&work.palette);
    return filled;
}

/* As x1, y1, x2, y2 in image pixels. */
static void draw_box(uint64_t *state, const double image[2], double box[4]) {
    const double side = log_uniform(state, 32, 512), stretch = sqrt(log_uniform(state, 0.5, 2));
    for (int axis = 0; axis < 2; axis++) {
        const double centre = uniform(state) * image[axis], half = (axis ? side / stretch : side * stretch) / 2;
        box[axis] = fmax(centre - half, 0);
        box[axis + 2] = fmin(centre + half, image[axis]);
    }
}

static void fill_boxes(const workload *work, role_arrays *arrays) {
    const vkp_problem_inputs *needs = &work->needs;
    const int64_t *shape = work->tensors.input.shape, count = work->tensors.boxes.shape[0];
    const double image[2] = {(double)shape[3] * problem_pixels_per_cell(&work->problem, 0),
                             (double)shape[2] * problem_pixels_per_cell(&work->problem, 1)};
    const int64_t spread = work->live_boxes > 0 ? work->live_boxes : count;
    uint64_t state = VKP_BOXES;
    size_t next = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t batch = i % spread * shape[0] / spread;
        double row[6] = {(double)batch}, *box = row + 1;
        draw_box(&state, image, box);
        for (int j = 0; j < 4; j++) {
            box[j] /= needs->normalized_boxes ? image[j % 2] : needs->box_unit;
        }
        for (int axis = 0; needs->box_columns == 6 && axis < 2; axis++) {
            box[axis + 2] -= box[axis];
            box[axis] += box[axis + 2] / 2;
            box[4] = 180 * uniform(&state) - 90;
        }
        for (int j = 0; j < needs->box_columns; j++) {
            array_set(&arrays->of[VKP_BOXES], next++, row[j + (needs->box_columns == 4)]);
        }
        if (arrays->of[VKP_BATCH_INDICES].data) {
            array_set(&arrays->of[VKP_BATCH_INDICES], (size_t)i, row[0]);
        }
    }
}

/* Each element points into its own share of the output, as the winner of a maximum would. */
static void fill_unpooling_indices(const workload *work, const vkp_op *op, array *indices) {
    const vkp_tensor input = vkp_op_tensor(op, VKP_INDICES), output = vkp_op_tensor(op, VKP_OUTPUT);
    const bool whole_tensor = strncmp(vkp_problem_operator(&work->problem)->name, "onnx.", 5) == 0;
    uint64_t state = VKP_INDICES;
    for (size_t i = 0; i < indices->count; i++) {
        int64_t index = 0;
        for (int axis = whole_tensor ? 0 : 2; axis < input.rank; axis++) {
            const int64_t position = (int64_t)i / input.strides[axis] % input.shape[axis];
            const int64_t share = output.shape[axis] > input.shape[axis] ? output.shape[axis] / input.shape[axis] : 1;
            index = index * output.shape[axis] + position * output.shape[axis] / input.shape[axis] +
                    (int64_t)(random_bits(&state) % (uint64_t)share);
        }
        array_set(indices, i, (double)index);
    }
}

bool data_generate(const workload *work, const bench_ops *ops, role_arrays *arrays, failure *why) {
    FOR_EACH_ROLE (role) {
        const vkp_op *reader = role == VKP_GRAD_OUTPUT ? &ops->timed : &ops->forward;
        if (!role_is_read(reader, role)) {
            continue;
        }
        const bool random = role < VKP_MAX_LEVELS || role == VKP_OFFSETS || role == VKP_GRAD_OUTPUT;
        if (!role_allocate(arrays, reader, role, why) || (random && !fill_random(&arrays->of[role], role, why))) {
            return false;
        }
    }
    if (arrays->of[VKP_BOXES].data) {
        fill_boxes(work, arrays);
    }
    if (work->live_boxes >= 0) {
        array_set(&arrays->of[VKP_BOX_COUNT], 0, (double)work->live_boxes);
    }
    if (arrays->of[VKP_INDICES].data) {
        fill_unpooling_indices(work, &ops->forward, &arrays->of[VKP_INDICES]);
    }
    return true;
}

typedef struct texel_fill {
    const texel_format *format;
    vkp_tensor tensor;
    float *input;
    uint8_t *texels;
} texel_fill;

static bool fill_texel_row(void *user, size_t row, failure *why) {
    (void)why;
    const texel_fill *work = user;
    const int64_t *shape = work->tensor.shape, *strides = work->tensor.strides;
    float *cell = work->input + (int64_t)row / shape[2] * strides[0] + (int64_t)row % shape[2] * strides[2];
    uint8_t *texel = work->texels + (int64_t)row * shape[3] * work->format->bytes;
    uint64_t state = (uint64_t)row << 32;
    for (int64_t x = 0; x < shape[3]; x++, cell += strides[3], texel += work->format->bytes) {
        float values[4];
        for (int channel = 0; channel < 4; channel++) {
            values[channel] = cell[channel % shape[1] * strides[1]];
        }
        texel_encode(work->format, random_bits(&state), values, texel);
        for (int channel = 0; channel < shape[1]; channel++) {
            cell[channel * strides[1]] = texel_decode(work->format, texel, channel);
        }
    }
    return true;
}

bool data_generate_texels(const workload *work, const vkp_op *op, array *input, array *texels, failure *why) {
    const vkp_tensor tensor = vkp_op_tensor(op, VKP_INPUT);
    const int64_t rows = tensor.shape[0] * tensor.shape[2];
    *texels = (array){.type = {UNSIGNED, 1}, .rank = 3, .shape = {rows, tensor.shape[3], work->image->bytes}};
    return array_allocate(texels, why) &&
           parallel_for((size_t)rows, fill_texel_row, &(texel_fill){work->image, tensor, input->data, texels->data},
                        why);
}
