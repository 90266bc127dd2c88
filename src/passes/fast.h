/* The fast kernels, and what they share: finding the widest aligned accesses, and covering a batch. */
#ifndef VKP_PASSES_FAST_H
#define VKP_PASSES_FAST_H

#include "passes/builder.h"

/* The words of the widest vector, up to `most_bytes`, into which every run along `axis` divides evenly and aligned; 0
 * if that is less than a word. */
int64_t vkp_vector_words(const vkp_scheduler *scheduler, const vkp_view *view, int axis, int64_t most_bytes);

/* The words of the widest vector that is aligned at the start of every image, and divides each of the byte counts that
 * are ORed in `lengths`. */
int64_t vkp_run_words(const vkp_view *view, int64_t lengths);

/* vkp_vector_words for indices, which always fill a word, when an item has `run` of them along `axis`. */
int64_t vkp_index_words(const vkp_scheduler *scheduler, const vkp_view *indices, int axis, int64_t run);

/* The channels in the view's widest vector across them; 1 if its channels are not last. */
int64_t vkp_channel_lanes(const vkp_scheduler *scheduler, const vkp_view *view);

/* Whether the job has only buffers, each of which can hold `images` images at once, and a grid can cover them. */
bool vkp_job_fits_buffers(const vkp_scheduler *scheduler, const vkp_job *job, int64_t images);

#define BUFFERS_NEED "tensors within the device's buffer range and grid"
#define SHARED_NEED "more shared memory"
#define LOOPS_NEED "more iterations than the driver runs"

static inline bool vkp_fits_loops(const vkp_scheduler *scheduler, int64_t iterations) {
    return scheduler->device->loop_budget == 0 || iterations <= vkp_scheduler_loop_budget(scheduler);
}

/* Whether the device holds all the job's groups at once, so that only the length of their work counts. */
static inline bool vkp_is_brief(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_map_elements(&job->in[0].largest) <= vkp_resident_invocations(scheduler);
}

/* A CPU compiles for longer than it would take to run so small a job many times, so the shortest code serves it best.
 */
static inline bool vkp_wants_short_code(const vkp_scheduler *scheduler, const vkp_job *job) {
    return vkp_is_cpu(scheduler) &&
           vkp_map_elements(&job->in[0].largest) + vkp_map_elements(&job->out.largest) <= 32768;
}

/* With these, a kernel holds fewer values or loads at once than it does on the GPUs that it was tuned for. */
static inline bool vkp_has_few_registers(const vkp_scheduler *scheduler) {
    return scheduler->device->profile.registers < AMPLE_REGISTERS;
}

/* The bytes of shared memory that a kernel's arrays may take. */
int64_t vkp_shared_room(const vkp_scheduler *scheduler);

static inline bool vkp_fits_shared(const vkp_scheduler *scheduler, int64_t bytes) {
    return bytes <= vkp_shared_room(scheduler);
}

/* Whether the job is a maximum without indices, which running.glsl compares as keys. */
static inline bool vkp_job_uses_keys(const vkp_job *job) {
    return job->stage->reduction.kind == REDUCE_MAX && !vkp_view_present(&job->indices);
}

static inline bool vkp_job_sums_integers(const vkp_job *job) {
    return job->stage->reduction.kind != REDUCE_MAX && job->in[0].map.type > VKP_BF16;
}

static inline bool vkp_job_sums_bytes(const vkp_job *job) {
    return job->stage->reduction.kind == REDUCE_SUM && vkp_view_element_bytes(job->in) == 1;
}

static inline int64_t vkp_round_up(int64_t value, int64_t grain) {
    return vkp_ceil_divide(value, grain) * grain;
}

/* The length of the fewest even parts, of at most `most` each, that cover `total`. */
static inline int64_t vkp_even_share(int64_t total, int64_t most) {
    return vkp_ceil_divide(total, vkp_ceil_divide(total, most));
}

/* In bytes, in the tiers of a resizable plan that assume any. */
static inline int64_t vkp_assumed_row_alignment(const vkp_scheduler *scheduler, const vkp_view *view) {
    return vkp_min(vkp_max(view->alignment, vkp_view_element_bytes(view)), scheduler->tier == TIER_ROWS_OF_16 ? 16 : 8);
}

/* The greatest divisor of `number` up to `limit`; 1 if the limit is lower. */
int64_t vkp_divisor_up_to(int64_t number, int64_t limit);

/* Emits a window pass over as many images at a time as the buffers hold. The shader numbers its own items. A
 * region cuts them by their `item_extent` if the caller has set that, and otherwise only by image. */
void vkp_emit_by_images(vkp_scheduler *scheduler, const vkp_job *job, vkp_pass_builder *builder,
                        int64_t items_per_image, int64_t items_per_group, int64_t repeats);

#endif
