#include "vulkan/images.h"

#include <string.h>

#define IMAGE_RANK 4
enum { SHAPE_N, SHAPE_C, SHAPE_H, SHAPE_W };

/* Of a format or a layout, by the start that its names share. */
static vkp_phrase name_of(const char *prefix, int value) {
    static const struct {
        int value;
        const char *name;
    } enumerants[] = {
#include "image_enumerants.inc"
    };
    vkp_phrase phrase;
    vkp_text text = vkp_text_start(phrase.text, sizeof phrase.text);
    for (size_t i = 0; i < VKP_COUNT(enumerants); i++) {
        if (enumerants[i].value == value && strncmp(enumerants[i].name, prefix, strlen(prefix)) == 0) {
            vkp_text_add(&text, "%s", enumerants[i].name);
            return phrase;
        }
    }
    vkp_text_add(&text, "the unknown value %d", value);
    return phrase;
}

vkp_phrase vkp_format_phrase(VkFormat format) {
    return name_of("VK_FORMAT", (int)format);
}

static int32_t storage_format(VkFormat format) {
    switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
        return TEXELS_RGBA8;
    case VK_FORMAT_R16G16B16A16_SFLOAT:
        return TEXELS_RGBA16F;
    case VK_FORMAT_R16_SFLOAT:
        return TEXELS_R16F;
    case VK_FORMAT_R32_SFLOAT:
        return TEXELS_R32F;
    default:
        return TEXELS_NONE;
    }
}

/* Whether a shader can fetch it as floats without a sampler. Integer formats and YCbCr ones are the exceptions. */
static bool reads_as_float(VkFormat format) {
    /* Each signed integer format follows its unsigned twin. */
    static const VkFormat unsigned_formats[] = {
        VK_FORMAT_R8_UINT,
        VK_FORMAT_R8G8_UINT,
        VK_FORMAT_R8G8B8_UINT,
        VK_FORMAT_B8G8R8_UINT,
        VK_FORMAT_R8G8B8A8_UINT,
        VK_FORMAT_B8G8R8A8_UINT,
        VK_FORMAT_R16_UINT,
        VK_FORMAT_R16G16_UINT,
        VK_FORMAT_R16G16B16_UINT,
        VK_FORMAT_R16G16B16A16_UINT,
        VK_FORMAT_R32_UINT,
        VK_FORMAT_R32G32_UINT,
        VK_FORMAT_R32G32B32_UINT,
        VK_FORMAT_R32G32B32A32_UINT,
        VK_FORMAT_A8B8G8R8_UINT_PACK32,
        VK_FORMAT_A2R10G10B10_UINT_PACK32,
        VK_FORMAT_A2B10G10R10_UINT_PACK32,
    };
    for (size_t i = 0; i < sizeof unsigned_formats / sizeof unsigned_formats[0]; i++) {
        if (format == unsigned_formats[i] || format == unsigned_formats[i] + 1) {
            return false;
        }
    }
    const bool wide = format >= VK_FORMAT_R64_UINT && format <= VK_FORMAT_R64G64B64A64_SFLOAT;
    const bool of_vulkan_1_0 = format > VK_FORMAT_UNDEFINED && format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK;
    const bool four_bits = format == VK_FORMAT_A4R4G4B4_UNORM_PACK16 || format == VK_FORMAT_A4B4G4R4_UNORM_PACK16;
    return (of_vulkan_1_0 || four_bits) && !wide && format != VK_FORMAT_S8_UINT;
}

static bool device_has(const vkp_context *context, VkFormat format, VkFormatFeatureFlags feature) {
    VkFormatProperties properties;
    context->instance.vk.vkGetPhysicalDeviceFormatProperties(context->physical.handle, format, &properties);
    return (properties.optimalTilingFeatures | properties.linearTilingFeatures) & feature;
}

static vkp_status check_tensor(const vkp_tensor *tensor, const char *name, vkp_texels texels, vkp_error *error) {
    if (tensor->rank != IMAGE_RANK) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s has rank %d, but an image's is 4", name, tensor->rank);
    }
    const int channels = texels.format >= TEXELS_R16F ? 1 : 4;
    if (tensor->shape[SHAPE_C] > channels) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s has %lld channels, but %s_image holds at most %d", name,
                        (long long)tensor->shape[SHAPE_C], name, channels);
    }
    if (!texels.layered && tensor->shape[SHAPE_N] > 1) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s has a batch of %lld, which needs %s_image.array", name,
                        (long long)tensor->shape[SHAPE_N], name);
    }
    return VKP_OK;
}

static vkp_status describe_input(const vkp_context *context, const vkp_image_desc *image, vkp_texels *texels,
                                 vkp_error *error) {
    const vkp_phrase format = vkp_format_phrase(image->format);
    if (!reads_as_float(image->format) || !device_has(context, image->format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "input_image.format is %s, but must be a float, normalised or depth format that %s can sample",
                        format.text, context->info.device.name);
    }
    const bool is_srgb = strstr(format.text, "_SRGB") != NULL;
    if (is_srgb && image->srgb == VKP_SRGB_UNSTATED) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "input_image.format is %s, so input_image.srgb must say which values to read: VKP_SRGB_STORED, "
                        "as in a picture file, or VKP_SRGB_LINEAR",
                        format.text);
    }
    *texels = (vkp_texels){TEXELS_SAMPLED, image->array, is_srgb && image->srgb == VKP_SRGB_STORED};
    return VKP_OK;
}

static vkp_status describe_output(const vkp_context *context, const vkp_image_desc *image, vkp_texels *texels,
                                  vkp_error *error) {
    *texels = (vkp_texels){storage_format(image->format), image->array};
    if (texels->format == TEXELS_NONE || !device_has(context, image->format, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "output_image.format is %s, but must be R8G8B8A8_UNORM, R16G16B16A16_SFLOAT, R16_SFLOAT or "
                        "R32_SFLOAT, and one that %s can store",
                        vkp_format_phrase(image->format).text, context->info.device.name);
    }
    return VKP_OK;
}

vkp_status vkp_image_describe(const vkp_context *context, const vkp_description *op, vkp_role role,
                              const vkp_image_desc *image, vkp_texels *texels, vkp_error *error) {
    VKP_REQUIRE_ZERO(image->reserved);
    if (image->format == VK_FORMAT_UNDEFINED) {
        return VKP_OK;
    }
    if ((uint32_t)image->srgb > VKP_SRGB_LINEAR) {
        return vkp_fail(error, VKP_ERROR_UNKNOWN_ENUM, "%s_image.srgb is %d, which is no vkp_srgb", vkp_role_name(role),
                        (int)image->srgb);
    }
    VKP_TRY((role == VKP_INPUT ? describe_input : describe_output)(context, image, texels, error));
    return check_tensor(&op->tensors[role], vkp_role_name(role), *texels, error);
}

static VkExtent2D extent_of(const vkp_tensor *tensor) {
    return (VkExtent2D){(uint32_t)tensor->shape[SHAPE_W], (uint32_t)tensor->shape[SHAPE_H]};
}

static vkp_status check_rectangle(const vkp_image_view *view, VkExtent2D extent, const char *name, vkp_error *error) {
    const VkRect2D active = view->active;
    const bool given = active.extent.width || active.extent.height;
    if (given && (active.extent.width != extent.width || active.extent.height != extent.height)) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s_image.active.extent is %ux%u, but the tensor is %ux%u", name,
                        active.extent.width, active.extent.height, extent.width, extent.height);
    }
    const VkExtent2D size = view->size;
    if (size.width == 0 || size.height == 0) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "%s_image.size is %ux%u, but is required: give the view's width and height", name, size.width,
                        size.height);
    }
    if (active.offset.x < 0 || active.offset.y < 0 || (uint32_t)active.offset.x + extent.width > size.width ||
        (uint32_t)active.offset.y + extent.height > size.height) {
        return vkp_fail(error, VKP_ERROR_IMAGE,
                        "%s is %ux%u texels at (%d, %d), but must lie inside %s_image.size, which is %ux%u", name,
                        extent.width, extent.height, active.offset.x, active.offset.y, name, size.width, size.height);
    }
    return VKP_OK;
}

static bool can_sample_in(VkImageLayout layout) {
    switch (layout) {
    case VK_IMAGE_LAYOUT_GENERAL:
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR:
    case VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT:
        return true;
    default:
        return false;
    }
}

vkp_status vkp_image_open(const vkp_description *op, vkp_role role, const vkp_image_view *view,
                          VkDescriptorImageInfo *descriptor, vkp_error *error) {
    const char *name = vkp_role_name(role);
    VKP_REQUIRE_ZERO(view->reserved);
    if (!view->view) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISSING, "%s_image.view is null, but the plan has that image", name);
    }
    VKP_TRY(check_rectangle(view, extent_of(&op->tensors[role]), name, error));
    const int64_t batch = op->tensors[role].shape[SHAPE_N];
    if (batch > 1 && batch > view->layers) {
        return vkp_fail(
            error, VKP_ERROR_IMAGE,
            "%s_image.layers is %u, but must be the view's number of layers, and at least the batch of %lld", name,
            view->layers, (long long)batch);
    }

    const VkImageLayout usual = role == VKP_INPUT ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_GENERAL;
    const VkImageLayout layout = view->layout == VK_IMAGE_LAYOUT_UNDEFINED ? usual : view->layout;
    if (role == VKP_INPUT ? !can_sample_in(layout) : layout != usual) {
        return vkp_fail(error, VKP_ERROR_IMAGE, "%s_image.layout is %s, but must be %s", name,
                        name_of("VK_IMAGE_LAYOUT", (int)layout).text,
                        role == VKP_INPUT ? "one that shaders can sample in" : "VK_IMAGE_LAYOUT_GENERAL");
    }
    *descriptor = (VkDescriptorImageInfo){.imageView = view->view, .imageLayout = layout};
    return VKP_OK;
}

static bool spans_meet(int64_t a, int64_t a_size, int64_t b, int64_t b_size) {
    return a < b + b_size && b < a + a_size;
}

vkp_status vkp_images_check_apart(const vkp_description *op, const vkp_binding_desc *desc, vkp_error *error) {
    const VkOffset2D from = desc->input_image.active.offset, to = desc->output_image.active.offset;
    const VkExtent2D read = extent_of(&op->tensors[VKP_INPUT]), written = extent_of(&op->tensors[VKP_OUTPUT]);
    if (desc->input_image.view == desc->output_image.view && spans_meet(from.x, read.width, to.x, written.width) &&
        spans_meet(from.y, read.height, to.y, written.height)) {
        return vkp_fail(error, VKP_ERROR_MEMORY_OVERLAP, "output_image shares texels with input_image");
    }
    return VKP_OK;
}
