/* Validates a description, plans it for a device, and runs it on the reference if it is small. */
#include <vkpool/reference.h>

#include "formats/array.h"
#include "operator_source.h"
#include "passes/pass.h"
#include "plan/choose.h"
#include "plan/schedule.h"
#include "shaders/include/interface.h"
#include "target.h"

#define CHECKED_PASSES 64
#define MAX_RUN_BYTES 16384
#define MAX_RUN_SAMPLES 1e5

static vkp_device_traits draw_device(byte_source *source) {
    vkp_device_traits device = {.max_groups = 65535};
    device.max_invocations = 1024U >> draw(source, 4);
    device.profile = (vkp_device_profile)LARGE_GPU_PROFILE;
    device.profile.cores >>= draw(source, 8);
    device.profile.registers >>= draw(source, 2);
    device.profile.largest_group >>= draw(source, 3);
    device.max_shared_bytes = 49152 - 16384 * draw(source, 3);
    device.max_buffers = 32U >> draw(source, 4);
    device.max_range = draw(source, 2) ? 1U << 27 : UINT32_MAX;
    device.offset_alignment = 16U << draw(source, 5);
    device.subgroup_size = draw(source, 2) ? 0 : 4U << draw(source, 6);
    device.loop_budget = draw(source, 2) ? 65535 : 0;
    device.narrow_storage = draw(source, 4);
    device.exact_half_packing = draw(source, 2);
    return device;
}

static uint64_t role_bytes(const vkp_op *op, vkp_role role) {
    const vkp_tensor tensor = vkp_op_tensor(op, role);
    return vkp_op_access(op, role) == VKP_ACCESS_NONE ? 0 : vkp_tensor_bytes(&tensor);
}

static void check_pass(const vkp_op *op, const vkp_device_traits *device, const vkp_pass *pass, uint64_t scratch) {
    REQUIRE(pass->shader != NULL && pass->buffer_count <= device->max_buffers);
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(pass->groups[axis] <= device->max_groups);
    }
    for (uint32_t i = 0; i < pass->buffer_count; i++) {
        const vkp_pass_buffer *buffer = &pass->buffers[i];
        const bool own = buffer->memory == PASS_SCRATCH;
        REQUIRE(buffer->size > 0 && buffer->size <= device->max_range);
        REQUIRE(buffer->offset + buffer->size <= (own ? scratch : role_bytes(op, (vkp_role)buffer->memory)));
        REQUIRE(own || !buffer->written || vkp_op_access(op, (vkp_role)buffer->memory) & VKP_ACCESS_WRITE);
    }
}

static void plan(byte_source *source, const vkp_op *op, vkp_pass *passes) {
    const vkp_device_traits device = draw_device(source);
    vkp_schedule_request request = {.device = &device};
    request.alignment = 16U >> draw(source, 5);
    request.regions = draw(source, 4) == 3;
    request.kernel = draw(source, 2) ? vkp_kernel_list_name(draw(source, 32)) : NULL;
    REQUIRE(vkp_op_open(op, &request.op, NULL) == VKP_OK);
    request.largest = draw(source, 2) ? request.op : NULL;
    request.input_image = (vkp_texels){draw(source, 2) ? TEXELS_SAMPLED : TEXELS_NONE, true};
    request.output_image = (vkp_texels){draw(source, 4) == 3 ? TEXELS_RGBA8 + (int)draw(source, 4) : TEXELS_NONE, true};
    vkp_schedule_summary summary;
    vkp_error error;
    if (vkp_schedule(&request, passes, CHECKED_PASSES, &summary, &error) != VKP_OK) {
        const bool has_image = request.input_image.format != TEXELS_NONE || request.output_image.format != TEXELS_NONE;
        REQUIRE(error.id == VKP_ERROR_DEVICE_LIMIT || (error.id == VKP_ERROR_IMAGE && has_image) || request.kernel ||
                request.regions || request.largest);
        return;
    }
    for (uint32_t i = 0; i < summary.pass_count && i < CHECKED_PASSES; i++) {
        check_pass(op, request.device, &passes[i], summary.scratch_bytes);
    }
}

static void fill(byte_source *source, vkp_type type, vkp_array memory) {
    array values = {.type = number_type_of(type), .count = memory.size / vkp_type_size(type), .data = memory.data};
    const bool floats = type == VKP_F32 || type == VKP_F16 || type == VKP_BF16;
    for (size_t i = 0; i < values.count && source->size > 0; i++) {
        array_set(&values, i, floats ? draw_real(source) : (double)draw_integer(source) - 1);
    }
}

static bool is_quick(const vkp_op *op) {
    for (vkp_role role = VKP_INPUT; role < VKP_ROLE_COUNT; role++) {
        if (role_bytes(op, role) > MAX_RUN_BYTES) {
            return false;
        }
    }
    const vkp_description *description = NULL;
    REQUIRE(vkp_op_open(op, &description, NULL) == VKP_OK);
    const vkp_stage *stage = &description->stages[0];
    const double bytes = (double)(role_bytes(op, VKP_OUTPUT) + role_bytes(op, VKP_GRAD_OUTPUT));
    return stage->kind != STAGE_ROI || bytes * stage->roi.samples[0] * stage->roi.samples[1] <= MAX_RUN_SAMPLES;
}

/* Each array has exactly its size, so that the sanitizer sees any step outside. Boxes and indices get their values
 * before the maps do. */
static void run(byte_source *source, const vkp_op *op) {
    vkp_arrays arrays = {0};
    for (int i = 0; i < VKP_ROLE_COUNT; i++) {
        const vkp_role role = (vkp_role)((VKP_BOXES + i) % VKP_ROLE_COUNT);
        const size_t size = (size_t)role_bytes(op, role);
        if (size == 0) {
            continue;
        }
        *vkp_arrays_at(&arrays, role) = (vkp_array){calloc(size, 1), size};
        fill(source, vkp_op_tensor(op, role).type, *vkp_arrays_at(&arrays, role));
    }
    REQUIRE(vkp_reference_run(op, &arrays, NULL) == VKP_OK);
    (void)vkp_reference_locate_box(op, &arrays, 0, &(vkp_box_outline){0}, NULL);
    for (vkp_role role = VKP_INPUT; role < VKP_ROLE_COUNT; role++) {
        free(vkp_arrays_at(&arrays, role)->data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_source source = {data, size};
    vkp_op op;
    if (draw_operator(&source, &op)) {
        vkp_pass *passes = malloc(CHECKED_PASSES * sizeof *passes);
        REQUIRE(passes != NULL);
        plan(&source, &op, passes);
        free(passes);
        if (is_quick(&op)) {
            run(&source, &op);
        }
    }
    return 0;
}
