#include "bench/sets.h"

#include "bench/data.h"

#define MIN_SETS 4
#define TOTAL_BYTES 400000000
#define BUFFER_BYTES (1 << 28) /* Unless one set is larger. */

vkp_buffer_view sets_view(const memory_sets *sets, size_t set, VkDeviceSize offset, VkDeviceSize size) {
    return (vkp_buffer_view){vkp_buffer_handle(sets->buffers[set / sets->per_buffer]),
                             set % sets->per_buffer * sets->set_size + offset, size};
}

static void lay_out(memory_sets *sets, const vkp_op *op, const role_arrays *arrays, size_t limit) {
    FOR_EACH_ROLE (role) {
        const vkp_tensor tensor = vkp_op_tensor(op, role);
        sets->offsets[role] = sets->set_size;
        sets->sizes[role] = role_is_read(op, role)      ? array_bytes(&arrays->of[role])
                            : role_is_written(op, role) ? vkp_tensor_bytes(&tensor)
                                                        : 0;
        sets->set_size += (sets->sizes[role] + SET_ALIGNMENT - 1) / SET_ALIGNMENT * SET_ALIGNMENT;
    }
    sets->count = (size_t)((TOTAL_BYTES + sets->set_size - 1) / sets->set_size);
    if (sets->count < MIN_SETS) {
        sets->count = MIN_SETS;
    }
    if (sets->count > limit) {
        sets->count = limit;
    }
    sets->per_buffer = sets->set_size < BUFFER_BYTES ? (size_t)(BUFFER_BYTES / sets->set_size) : 1;
}

static vkp_status record_poison(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    const memory_sets *sets = user;
    sets->card->vkCmdFillBuffer(commands, vkp_buffer_handle(sets->buffers[0]), 0, sets->set_size,
                                POISON_BYTE * 0x01010101U);
    return VKP_OK;
}

static vkp_status record_copies(VkCommandBuffer commands, void *user, vkp_error *error) {
    (void)error;
    const memory_sets *sets = user;
    for (size_t set = 1; set < sets->count; set++) {
        const vkp_buffer_view copy = sets_view(sets, set, 0, sets->set_size);
        sets->card->vkCmdCopyBuffer(commands, vkp_buffer_handle(sets->buffers[0]), copy.buffer, 1,
                                    &(VkBufferCopy){0, copy.offset, copy.size});
    }
    return VKP_OK;
}

bool sets_create(memory_sets *sets, const gpu *card, const vkp_op *op, const role_arrays *arrays, size_t limit,
                 failure *why) {
    sets->card = card;
    lay_out(sets, op, arrays, limit);
    vkp_error error;
    for (size_t first = 0; first < sets->count; first += sets->per_buffer) {
        const size_t held = sets->count - first < sets->per_buffer ? sets->count - first : sets->per_buffer;
        const vkp_buffer_desc desc = {.size = held * sets->set_size, .name = "benchmark tensors"};
        if (vkp_buffer_create(card->context, &desc, &sets->buffers[first / sets->per_buffer], &error) != VKP_OK) {
            return FAIL_WITH(why, &error);
        }
    }
    if (!gpu_submit(card, record_poison, sets, why)) {
        return false;
    }
    FOR_EACH_ROLE (role) {
        if (role_is_read(op, role) && vkp_buffer_upload(sets->buffers[0], sets->offsets[role], arrays->of[role].data,
                                                        (size_t)sets->sizes[role], &error) != VKP_OK) {
            return FAIL_WITH(why, &error);
        }
    }
    return gpu_submit(card, record_copies, sets, why);
}

void sets_destroy(memory_sets *sets) {
    for (size_t i = 0; i < MAX_SETS; i++) {
        vkp_buffer_destroy(sets->buffers[i]);
    }
}

bool sets_download(const memory_sets *sets, size_t set, const vkp_op *op, role_arrays *arrays, failure *why) {
    if (!roles_allocate_results(arrays, op, why)) {
        return false;
    }
    vkp_error error;
    FOR_EACH_ROLE (role) {
        const vkp_buffer_view view = sets_view(sets, set, sets->offsets[role], sets->sizes[role]);
        if (role_is_written(op, role) &&
            vkp_buffer_download(sets->buffers[set / sets->per_buffer], view.offset, arrays->of[role].data,
                                (size_t)view.size, &error) != VKP_OK) {
            return FAIL_WITH(why, &error);
        }
    }
    return true;
}
