#include "core/traffic.h"

#include "core/numbers.h"

static int64_t counted_rows(const vkp_description *op) {
    if (op->access[VKP_BOX_COUNT] == VKP_ACCESS_NONE) {
        return 0;
    }
    return op->stages[0].kind == STAGE_SELECTION ? vkp_selection_map(op, VKP_BOXES).size[AXIS_H]
                                                 : op->tensors[VKP_OUTPUT].shape[0];
}

/* Whether a run leaves this tensor's rows past the count alone. */
static bool follows_count(const vkp_description *op, int role) {
    const bool is_map = (ROLE_BIT(role) & (PYRAMID_ROLES | PYRAMID_ROLES << VKP_GRAD_INPUT)) != 0;
    const bool is_zeroed = op->zero_unused_rows && (op->access[role] & VKP_ACCESS_WRITE);
    return role != VKP_BOX_COUNT && role != VKP_KEPT_COUNT && !is_zeroed &&
           !(is_map && op->stages[0].kind == STAGE_ROI);
}

vkp_traffic vkp_traffic_of(const vkp_description *op) {
    vkp_traffic traffic = {.rows = (uint64_t)counted_rows(op)};
    for (int role = 0; role < VKP_ROLE_COUNT; role++) {
        const vkp_tensor *tensor = &op->tensors[role];
        if (op->access[role] == VKP_ACCESS_NONE) {
            continue;
        }
        const uint64_t bytes = vkp_tensor_elements(tensor) * vkp_type_size(tensor->type);
        if (bytes == 0 || traffic.rows == 0 || !follows_count(op, role)) {
            traffic.fixed_bytes += bytes;
        } else if (op->stages[0].kind == STAGE_SELECTION && (op->access[role] & VKP_ACCESS_WRITE)) {
            const uint64_t scores_of_row = vkp_tensor_elements(&op->tensors[VKP_SCORES]) / traffic.rows;
            traffic.kept_bytes += bytes;
            traffic.kept_row_bytes += bytes / (uint64_t)tensor->shape[0] * scores_of_row;
        } else {
            traffic.row_bytes += bytes / traffic.rows;
        }
    }
    return traffic;
}

uint64_t vkp_traffic_bytes(const vkp_traffic *traffic, uint32_t live_rows) {
    const uint64_t rows = (uint64_t)vkp_min(live_rows, (int64_t)traffic->rows);
    const int64_t kept = vkp_min((int64_t)(rows * traffic->kept_row_bytes), (int64_t)traffic->kept_bytes);
    return traffic->fixed_bytes + rows * traffic->row_bytes + (uint64_t)kept;
}
