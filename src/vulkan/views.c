#include "vulkan/views.h"

#include "vulkan/images.h"

const vkp_buffer_view *vkp_view_at(const vkp_binding_desc *desc, int role) {
#define VIEW_OFFSET(role, name, member) [role] = offsetof(vkp_binding_desc, member),
    static const size_t offsets[VKP_ROLE_COUNT] = {VKP_ROLES(VIEW_OFFSET)};
    return (const vkp_buffer_view *)((const char *)desc + offsets[role]);
}

vkp_buffer_view *vkp_binding_desc_at(vkp_binding_desc *desc, vkp_role role) {
    return desc && (uint32_t)role < VKP_ROLE_COUNT ? (vkp_buffer_view *)vkp_view_at(desc, (int)role) : NULL;
}

VkDescriptorBufferInfo vkp_view_descriptor(const vkp_plan *plan, const vkp_buffer_view *view, uint64_t offset,
                                           uint64_t size) {
    const uint64_t start = vkp_round_down(view->offset + offset, plan->info.descriptor_alignment);
    return (VkDescriptorBufferInfo){view->buffer, start, vkp_round_up(view->offset + offset + size, 4) - start};
}

static const char *view_name(int index) {
    return index == SCRATCH_VIEW ? "scratch" : vkp_role_name((vkp_role)index);
}

static vkp_status open_buffer(const vkp_context *context, const vkp_buffer_view *given, int index, uint64_t bytes,
                              uint64_t alignment, vkp_views *views, vkp_error *error) {
    const char *name = view_name(index);
    if (!given->buffer) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISSING, "%s.buffer is null, but a run needs %llu bytes of it", name,
                        (unsigned long long)bytes);
    }
    if (given->offset % alignment != 0) {
        return vkp_fail(error, VKP_ERROR_MEMORY_MISALIGNED, "%s.offset is %llu, but the plan needs a multiple of %llu",
                        name, (unsigned long long)given->offset, (unsigned long long)alignment);
    }
    if (given->size == 0 || given->size == VK_WHOLE_SIZE) {
        return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL,
                        "%s.size is %s, but must be the bytes that the tensor may take from its offset on: write "
                        "{buffer, offset, bytes}; a run needs %llu",
                        name, given->size == 0 ? "0" : "VK_WHOLE_SIZE", (unsigned long long)bytes);
    }
    if (given->size < bytes) {
        return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL, "%s.size is %llu, but a run needs %llu bytes", name,
                        (unsigned long long)given->size, (unsigned long long)bytes);
    }
    /* Vulkan does not tell a buffer's size, but the memory that it asks for is an upper bound. */
    VkMemoryRequirements memory;
    context->vk.vkGetBufferMemoryRequirements(context->device, given->buffer, &memory);
    if (given->offset > memory.size || bytes > memory.size - given->offset) {
        return vkp_fail(error, VKP_ERROR_MEMORY_TOO_SMALL,
                        "%s needs %llu bytes at offset %llu, but its buffer has at most %llu", name,
                        (unsigned long long)bytes, (unsigned long long)given->offset, (unsigned long long)memory.size);
    }
    views->buffers[index] = (vkp_buffer_view){given->buffer, given->offset, bytes};
    return VKP_OK;
}

static bool is_written(const vkp_description *op, int index) {
    return index == SCRATCH_VIEW || (op->access[index] & VKP_ACCESS_WRITE);
}

static bool ranges_meet(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
    return a < b + b_size && b < a + a_size;
}

/* `i` is below `j`, so only `j` can be the scratch. */
static vkp_status check_pair(const vkp_plan *plan, const vkp_description *op, int i, int j, vkp_views *views,
                             vkp_error *error) {
    const vkp_buffer_view *a = &views->buffers[i], *b = &views->buffers[j];
    if (a->buffer != b->buffer || !(is_written(op, i) || is_written(op, j))) {
        return VKP_OK;
    }
    if (j == SCRATCH_VIEW ? ranges_meet(a->offset, a->size, b->offset, b->size)
                          : vkp_views_overlap(&op->tensors[i], a->offset, &op->tensors[j], b->offset)) {
        return vkp_fail(error, VKP_ERROR_MEMORY_OVERLAP,
                        "%s at offset %llu overlaps %s at offset %llu, but what is written must share no byte",
                        view_name(j), (unsigned long long)b->offset, view_name(i), (unsigned long long)a->offset);
    }
    const VkDescriptorBufferInfo first = vkp_view_descriptor(plan, a, 0, a->size);
    const VkDescriptorBufferInfo second = vkp_view_descriptor(plan, b, 0, b->size);
    if (ranges_meet(first.offset, first.range, second.offset, second.range)) {
        views->descriptors_meet = true;
    }
    return VKP_OK;
}

static vkp_status open_buffers(const vkp_plan *plan, const vkp_description *op, const vkp_binding_desc *desc,
                               VkBuffer own_scratch, vkp_views *views, vkp_error *error) {
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        if (vkp_plan_needs_buffer(plan, op, (vkp_role)role)) {
            const vkp_tensor *tensor = &op->tensors[role];
            const size_t element = vkp_type_size(tensor->type);
            VKP_TRY(open_buffer(plan->context, vkp_view_at(desc, role), role, vkp_tensor_bytes(tensor),
                                element > plan->offset_alignment ? element : plan->offset_alignment, views, error));
        }
    }
    if (plan->info.scratch_size > 0) {
        const vkp_buffer_view own = {own_scratch, 0, plan->info.scratch_size};
        VKP_TRY(open_buffer(plan->context, desc->scratch.buffer ? &desc->scratch : &own, SCRATCH_VIEW,
                            plan->info.scratch_size, plan->info.scratch_alignment, views, error));
    }
    for (int i = 0; i < SCRATCH_VIEW; i++) {
        for (int j = i + 1; views->buffers[i].buffer && j <= SCRATCH_VIEW; j++) {
            VKP_TRY(check_pair(plan, op, i, j, views, error));
        }
    }
    return VKP_OK;
}

vkp_status vkp_views_open(const vkp_plan *plan, const vkp_description *op, const vkp_binding_desc *desc,
                          VkBuffer own_scratch, vkp_views *views, vkp_error *error) {
    *views = (vkp_views){0};
    const bool reads_image = plan->request.input_image.format != TEXELS_NONE;
    const bool writes_image = plan->request.output_image.format != TEXELS_NONE;
    if (reads_image) {
        VKP_TRY(vkp_image_open(op, VKP_INPUT, &desc->input_image, &views->input_image, error));
    }
    if (writes_image) {
        VKP_TRY(vkp_image_open(op, VKP_OUTPUT, &desc->output_image, &views->output_image, error));
    }
    if (reads_image && writes_image) {
        VKP_TRY(vkp_images_check_apart(op, desc, error));
    }
    return open_buffers(plan, op, desc, own_scratch, views, error);
}
