#include "vulkan/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const VkOffset2D input_origin = {5, 3};
static const VkOffset2D output_origin = {2, 7};

double vkp_decoding_slack(VkFormat format) {
    const vkp_texel_coding coding = format == IN_BUFFER ? CODED_FLOAT : vkp_texel_layout_of(format)->coding;
    return (const double[]){[CODED_UNORM] = 2e-6, [CODED_SRGB] = 4e-3, [CODED_FLOAT] = 0}[coding];
}

vkp_plan *vkp_scene_plan(const vkp_host *host, vkp_scene scene, const vkp_trial *trial, const char *kernel) {
    vkp_plan_desc desc = vkp_trial_plan_desc(trial, kernel);
    desc.host_scratch = false;
    desc.input_image = (vkp_image_desc){scene.input, scene.layered, VKP_SRGB_LINEAR};
    desc.output_image = (vkp_image_desc){scene.output, scene.layered};
    vkp_plan *plan = NULL;
    vkp_error error = {0};
    const vkp_status status = vkp_plan_create(host->context, &desc, &plan, &error);
    if (kernel == NULL || error.id != VKP_ERROR_PARAMETER_UNSUPPORTED) {
        vkp_expect_error(status, &error, VKP_ERROR_NONE, __FILE__, __LINE__);
    }
    return plan;
}

/* With a margin on every side of the tensor. */
static vkp_picture picture_round(const vkp_host *host, const vkp_block *block, VkFormat format, bool layered,
                                 VkImageLayout layout) {
    const int64_t *shape = block->tensor.shape;
    const VkExtent2D size = {(uint32_t)shape[3] + 11, (uint32_t)shape[2] + 9};
    return vkp_picture_make(host, format, size, layered ? (uint32_t)shape[0] : 0, layout);
}

static vkp_image_view view_of(const vkp_picture *picture, VkOffset2D origin) {
    return (vkp_image_view){.view = picture->view,
                            .layout = picture->resting,
                            .active.offset = origin,
                            .size = {picture->width, picture->height},
                            .layers = picture->layers};
}

static void share_input(const vkp_picture *picture, const vkp_block *input) {
    const vkp_texel_layout *layout = picture->layout;
    const bool takes_values = layout->coding == CODED_FLOAT && layout->bits[0] >= 16 && !layout->depth;
    EACH_ELEMENT(walk, input) {
        const int64_t y = walk.at[2] + input_origin.y, x = walk.at[3] + input_origin.x;
        if (takes_values) {
            vkp_picture_set(picture, walk.at[0], walk.at[1], y, x, vkp_block_get(input, walk.offset));
        }
        vkp_block_set(input, walk.offset, vkp_picture_get(picture, walk.at[0], walk.at[1], y, x));
    }
    vkp_picture_upload(picture);
}

/* The nearest value of a storage format, ties to even. */
static double storable(const vkp_texel_layout *layout, double value) {
    if (layout->coding == CODED_UNORM) { /* The product is a float's, as in the conversion to bytes. */
        return isnan(value) ? 0 : fmin(fmax(rintf((float)value * 255.0F), 0), 255) / 255 + 0.0;
    }
    return vkp_nearest(layout->bits[0] == 16 ? VKP_F16 : VKP_F32, value);
}

/* Checks the active rectangle and the texels round it, and then gives `after` the reference's output. */
static void check_output(const vkp_picture *picture, const vkp_expectation *expectation, const vkp_trial *after) {
    const vkp_texel_layout *layout = picture->layout;
    const vkp_block *output = &after->blocks[VKP_OUTPUT];
    uint8_t *allowed = memcpy(vkp_test_allocate(picture->texels.size), picture->texels.bytes, picture->texels.size);
    vkp_picture_read_back(picture);
    const vkp_block *count = &after->blocks[VKP_BOX_COUNT];
    const bool keeps_rows = count->bytes != NULL && !vkp_trial_description(after)->zero_unused_rows;
    EACH_ELEMENT(walk, output) {
        if (keeps_rows && (double)walk.at[0] >= vkp_block_get(count, 0)) {
            continue;
        }
        const int64_t y = walk.at[2] + output_origin.y, x = walk.at[3] + output_origin.x;
        const double got = vkp_picture_get(picture, walk.at[0], walk.at[1], y, x);
        const double wanted = vkp_block_get(&expectation->result.blocks[VKP_OUTPUT], walk.offset);
        const double bound = vkp_expectation_bound(expectation, VKP_OUTPUT, walk.offset);
        if (!vkp_same_value(got, storable(layout, wanted)) &&
            !(bound > 0 && got >= storable(layout, wanted - bound) && got <= storable(layout, wanted + bound))) {
            vkp_trial_print(expectation->before);
            vkp_test_fail("element %d is %.9g, not the texel of %.9g (within %.3g)", (int)walk.number, got, wanted,
                          bound);
        }
        vkp_block_set(output, walk.offset, wanted);
        const int64_t at = ((walk.at[0] * picture->height + y) * picture->width + x) * layout->bytes;
        memcpy(allowed + at, picture->texels.bytes + at, (size_t)layout->bytes);
    }
    assert_memory_equal(allowed, picture->texels.bytes, picture->texels.size);
    free(allowed);
}

static double largest_scale(const vkp_trial *trial) {
    const vkp_conversion *conversion = &vkp_trial_description(trial)->conversion;
    double largest = conversion->scales ? 0 : 1;
    for (int channel = 0; channel < VKP_MAX_LIST; channel++) {
        largest = fmax(largest, fabsf(conversion->scale[channel]));
    }
    return largest;
}

static vkp_ring ring_for(const vkp_host *host, const vkp_trial *trial) {
    size_t size = 0;
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        size += trial->blocks[role].size + 64;
    }
    return vkp_ring_make(&host->handles, size);
}

void vkp_scene_check(const vkp_host *host, vkp_scene scene, const vkp_plan *plan, vkp_trial *trial) {
    vkp_picture input = {0}, output = {0};
    if (scene.input != IN_BUFFER) {
        const VkImageLayout layout = scene.layered ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
        input = picture_round(host, &trial->blocks[VKP_INPUT], scene.input, scene.layered, layout);
        share_input(&input, &trial->blocks[VKP_INPUT]);
    }
    vkp_ring ring = ring_for(host, trial);
    vkp_binding_desc views = vkp_ring_place(&ring, trial);
    const vkp_trial after = vkp_ring_view(&ring, views, trial);
    views.op = &trial->op;
    if (scene.input != IN_BUFFER) {
        views.input = (vkp_buffer_view){0};
        views.input_image = view_of(&input, input_origin);
    }
    if (scene.output != IN_BUFFER) {
        output = picture_round(host, &trial->blocks[VKP_OUTPUT], scene.output, scene.layered, VK_IMAGE_LAYOUT_GENERAL);
        views.output = (vkp_buffer_view){0};
        views.output_image = view_of(&output, output_origin);
    }
    vkp_host_run(host, plan, &views);

    vkp_expectation expectation = vkp_expectation_make(trial);
    expectation.slack = vkp_decoding_slack(scene.input) * largest_scale(trial);
    if (scene.input != IN_BUFFER) {
        vkp_picture_free(&input);
    }
    if (scene.output != IN_BUFFER) {
        check_output(&output, &expectation, &after);
        vkp_picture_free(&output);
    }
    vkp_assert_met(&expectation, &after);
    vkp_expectation_free(&expectation);
    vkp_ring_free(&ring);
    vkp_trial_free(trial);
}
