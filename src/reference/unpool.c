/* Unpooling stages. */
#include "reference/stage.h"

static bool find_target(const vkp_stage_run *run, const vkp_cell *element, vkp_cell *target) {
    const int64_t index = vkp_load_index(&run->maps[VKP_INDICES], element);
    *target = *element;
    return vkp_cell_of_index(&run->maps[VKP_OUTPUT].map, run->op->index_rule, index, target);
}

void vkp_unpool_forward(const vkp_stage_run *run) {
    const vkp_host_map *input = &run->maps[VKP_INPUT];
    const vkp_host_map *output = &run->maps[VKP_OUTPUT];
    const vkp_block inputs = vkp_block_of_map(&input->map);
    const vkp_block outputs = vkp_block_of_map(&output->map);
    vkp_cell element;
    vkp_cell target;
    FOR_EACH_CELL (target, &outputs) {
        vkp_store(output, &target, 0);
    }
    FOR_EACH_CELL (element, &inputs) {
        if (find_target(run, &element, &target)) {
            vkp_store(output, &target, vkp_load(input, &element));
        }
    }
}

void vkp_unpool_backward(const vkp_stage_run *run) {
    const vkp_block inputs = vkp_block_of_map(&run->sums->map);
    vkp_cell element;
    vkp_cell target;
    FOR_EACH_CELL (element, &inputs) {
        if (find_target(run, &element, &target)) {
            vkp_sums_add(run->sums, &element, vkp_load(run->gradient, &target));
        }
    }
}
