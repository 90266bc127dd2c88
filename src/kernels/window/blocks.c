#include "kernels/window/blocks.h"

#include <string.h>

/* They keep a block's offsets, which are constants, far from overflow. */
#define MOST_STRIDE 16
#define MOST_REACH 1024

#define VECTOR_BYTES INT64_C(16)

/* The blocks that one group takes. Without a tile, the last two are 0. */
typedef struct block_group {
    int64_t most_blocks, blocks; /* At any size, and at this one. */
    int64_t block_rows, tile_words;
} block_group;

const char *vkp_blocks_lack(const vkp_scheduler *scheduler, const vkp_job *job) {
    for (int axis = AXIS_D; axis <= AXIS_W; axis++) {
        const vkp_window_axis *window = vkp_axis_of(job, axis);
        NEED(window->stride <= MOST_STRIDE, "strides up to 16")
        /* Pads may follow the size, so they cannot decide for a resizable plan. */
        NEED(vkp_axis_taps(job, axis) <= MOST_REACH && window->dilation <= MOST_REACH &&
                 (scheduler->resizable || window->pad_before <= MOST_REACH),
             "sizes, dilations and pads up to 1024")
    }
    NEED(!vkp_window_pools(job, AXIS_C), "windows within a channel")
    NEED(vkp_job_fits_buffers(scheduler, job, 1), BUFFERS_NEED)
    return NULL;
}

static int64_t blocks_in_image(const vkp_map *map, const vkp_block_shape *shape) {
    return vkp_ceil_divide(map->size[AXIS_C], shape->lanes) * map->size[AXIS_D] *
           vkp_ceil_divide(map->size[AXIS_H], shape->rows) * vkp_ceil_divide(map->size[AXIS_W], shape->columns);
}

bool vkp_blocks_leave_idle(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                           int64_t one_in) {
    const vkp_map *written = &vkp_written_view(job)->largest;
    return written->size[AXIS_N] * blocks_in_image(written, shape) < vkp_resident_invocations(scheduler) / one_in;
}

bool vkp_blocks_may_tile(const vkp_scheduler *scheduler, const vkp_job *job) {
    return !vkp_view_channels_last(job->in) &&
           vkp_may_assume(scheduler, TIER_PLAIN, vkp_view_packed_from(vkp_written_view(job), AXIS_N, false));
}

/* A shape goes without its tile if a group has no room for a whole row of blocks. */
static block_group group_of(const vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape) {
    const vkp_view *written = vkp_written_view(job);
    const int64_t width = written->largest.size[AXIS_W], across = vkp_ceil_divide(width, shape->columns);
    /* A gradient's tile holds f32 sums. Large blocks take many registers, and so smaller groups. */
    const int64_t element = job->backward ? 4 : vkp_view_element_bytes(&job->out);
    const int64_t most_blocks =
        vkp_group_size(scheduler, !job->backward && shape->rows * shape->columns > 32 ? 128 : 256);
    const bool tiled = shape->tiled && vkp_blocks_may_tile(scheduler, job);
    for (int64_t block_rows = tiled ? most_blocks / across : 0; block_rows > 0; block_rows--) {
        /* A narrower map's rows may fill their blocks better, and a group takes as many of them as it has room for. */
        const int64_t blocks = block_rows * across;
        const int64_t columns = scheduler->resizable ? blocks * shape->columns : block_rows * width;
        /* The run may start anywhere in its first vector, and the words of an overhanging block reach past its end. */
        const int64_t run_bytes = (shape->rows * columns + shape->columns) * element;
        const int64_t tile_bytes = vkp_round_up(VECTOR_BYTES + run_bytes + 4, VECTOR_BYTES);
        if (vkp_fits_shared(scheduler, tile_bytes)) {
            const int64_t across_now = vkp_ceil_divide(written->map.size[AXIS_W], shape->columns);
            return (block_group){blocks, blocks / across_now * across_now, blocks / across_now, tile_bytes / 4};
        }
    }
    /* Larger groups are faster only for single elements, and for the heavier items of 16-bit channels. */
    const bool light = shape->in_words * 4 > vkp_view_element_bytes(job->in) && shape->lanes != 8;
    const int64_t blocks = vkp_group_size(scheduler, light ? 128 : 256);
    return (block_group){blocks, blocks};
}

vkp_pass_builder vkp_start_block_pass(const vkp_scheduler *scheduler, const vkp_job *job,
                                      const vkp_shader_variants shader, const vkp_block_shape *shape) {
    const block_group group = group_of(scheduler, job, shape);
    const int64_t own_words = job->backward ? shape->in_words : shape->out_words;
    vkp_pass_builder builder = vkp_start_window_pass(scheduler, job, shader, group.tile_words > 0 || own_words == 0);
    vkp_pass_set_group(&builder, vkp_whole_subgroups(scheduler, group.most_blocks));
    vkp_pass_set_edges(scheduler, job, &builder);
    vkp_pass_set(&builder, K_BLOCK_ROWS, shape->rows);
    vkp_pass_set(&builder, K_BLOCK_COLUMNS, shape->columns);
    vkp_pass_set(&builder, K_LANES, shape->lanes);
    vkp_pass_set(&builder, K_IN_WORDS,
                 group.tile_words > 0 && job->backward ? vkp_words_of(job->in, 4) : shape->in_words);
    vkp_pass_set(&builder, K_OUT_WORDS, shape->out_words);
    vkp_pass_set(&builder, K_INDEX_WORDS, shape->index_words);
    vkp_pass_set(&builder, K_TILED_BLOCK_ROWS, group.block_rows);
    vkp_pass_set(&builder, K_RUN_WORDS, group.tile_words);
    return builder;
}

void vkp_emit_blocks(vkp_scheduler *scheduler, const vkp_job *job, const vkp_block_shape *shape,
                     vkp_pass_builder *builder) {
    const uint32_t extent[AXIS_COUNT] = {1, (uint32_t)shape->lanes, 1, (uint32_t)shape->rows, (uint32_t)shape->columns};
    memcpy(builder->pass.item_extent, extent, sizeof extent);
    vkp_emit_by_images(scheduler, job, builder, blocks_in_image(&vkp_written_view(job)->map, shape),
                       group_of(scheduler, job, shape).blocks, 1);
}
