/* The list of passes as it grows: its scratch, its barriers, and the splitting of work that exceeds the device. */
#ifndef VKP_PASSES_SCHEDULER_H
#define VKP_PASSES_SCHEDULER_H

#include "passes/view.h"

#define SCHEDULE_MAX_PASSES 65536
#define VKP_REASON_SIZE 384

typedef struct vkp_schedule_request {
    const vkp_description *op;
    /* For a resizable plan, the operator that it was made with; otherwise null. Every `op` that vkp_schedule accepts
     * with it needs only the pipelines, and at most the passes and scratch, of one of the tiers of `largest`. */
    const vkp_description *largest;
    const vkp_device_traits *device;
    uint32_t alignment; /* Of the callers' offsets: a power of two up to 16. An element's size is always assumed. */
    bool regions;       /* The passes will be given to vkp_pass_clip. */
    vkp_texels input_image, output_image;
    const char *kernel; /* The entry of the kernel list to use; null for the fastest. */
} vkp_schedule_request;

typedef struct vkp_schedule_summary {
    /* Static names: of each job's kernel, and of the last one that is not generic if there is one. A backward pass may
     * run each stage forward first. */
    const char *job_kernels[2 * VKP_MAX_STAGES], *kernel;
    uint32_t job_count;
    char generic_reason[VKP_REASON_SIZE]; /* Of the first job that got the generic kernel; otherwise empty. */
    uint32_t pass_count;
    uint64_t scratch_bytes;
    bool indirect;
} vkp_schedule_summary;

/* A resizable plan cannot know its sizes, but most sizes are alike. So it has pipelines for several tiers, and each
 * size takes the first tier whose assumptions it meets. A tier makes its own assumptions, and those of the later ones.
 */
typedef enum vkp_tier {
    TIER_ROWS_OF_16, /* Rows start and end at multiples of 16 bytes. */
    TIER_ROWS_OF_8,
    TIER_PLAIN,     /* Tensors are packed, windows lie on the input, and adaptive ones are no longer than planned. */
    TIER_NEAR_PLAN, /* Boxes have an image and the planned bins; a window has not far outgrown its team. */
    TIER_ANY,
    TIER_COUNT
} vkp_tier;

typedef struct vkp_byte_range {
    uint64_t begin, end;
} vkp_byte_range;

/* The first failure sticks, and later calls then do nothing, so kernels need not check after each step. */
typedef struct vkp_scheduler {
    const vkp_schedule_request *request;
    const vkp_description *op;
    const vkp_device_traits *device;
    bool resizable;
    vkp_tier tier;
    bool *misses_tier; /* Set if the operator does not meet what a kernel assumed. */
    vkp_pass *passes;
    uint32_t capacity;
    vkp_schedule_summary summary;
    vkp_status status;
    vkp_error *error;
    /* What the passes since the last barrier read and wrote; by role, and last the scratch. */
    vkp_byte_range read[VKP_ROLE_COUNT + 1], written[VKP_ROLE_COUNT + 1];
} vkp_scheduler;

/* A pass, and the view that gave each of its buffers. */
typedef struct vkp_pass_builder {
    vkp_pass pass;
    const vkp_view *views[PASS_MAX_BUFFERS];
    int64_t groups; /* They are folded into the grid, unless the kernel has set that itself. */
} vkp_pass_builder;

/* Walks a region in pieces, halving each one that turns out too large. */
typedef struct vkp_pieces {
    vkp_region piece;
    int last_axis; /* Axes after it are never cut. */
    int waiting_count;
    vkp_region waiting[AXIS_COUNT * 32];
} vkp_pieces;

void vkp_scheduler_refuse(vkp_scheduler *scheduler, vkp_error_id id, const char *reason);

/* Whether a kernel may rely on what holds at this size, or does not. For a resizable plan the answer is the tier's
 * alone, so that the tier's pipelines serve every size. */
bool vkp_may_assume(const vkp_scheduler *scheduler, vkp_tier tier, bool holds);

/* The bytes that one buffer of a pass may span, wherever the caller puts it. */
uint64_t vkp_scheduler_range(const vkp_scheduler *scheduler);

/* The iterations that a kernel's main loops may spend in one invocation. */
int64_t vkp_scheduler_loop_budget(const vkp_scheduler *scheduler);

static inline bool vkp_is_cpu(const vkp_scheduler *scheduler) {
    return scheduler->device->profile.is_cpu;
}

/* The invocations that the device holds at once. A pass with fewer does not fill it. */
static inline int64_t vkp_resident_invocations(const vkp_scheduler *scheduler) {
    return (int64_t)scheduler->device->profile.cores * scheduler->device->profile.core_invocations;
}

/* The groups that it holds at once, of a kernel whose registers and shared memory leave a core room for so many. */
static inline int64_t vkp_resident_groups(const vkp_scheduler *scheduler, int64_t on_a_core) {
    return scheduler->device->profile.cores * on_a_core;
}

/* A packed view in the scratch, with the sizes of `like`. */
vkp_view vkp_scratch_like(vkp_scheduler *scheduler, const vkp_view *like, vkp_type type, bool channels_last);
vkp_view vkp_scratch_bytes(vkp_scheduler *scheduler, int64_t bytes, int64_t largest_bytes);

void vkp_pieces_start(vkp_pieces *pieces, vkp_region whole, int last_axis);

/* Moves to the next piece that is not empty; false at the end, or after a failure. */
bool vkp_pieces_next(const vkp_scheduler *scheduler, vkp_pieces *pieces);

/* The same, but only to pieces of `view` that one buffer can hold. */
bool vkp_pieces_next_within(vkp_scheduler *scheduler, vkp_pieces *pieces, const vkp_view *view);

/* Adds a pass, with a barrier if it needs one. If it exceeds the device, the current piece is halved instead; without
 * `pieces`, the operator is refused. */
void vkp_emit(vkp_scheduler *scheduler, const vkp_pass_builder *builder, vkp_pieces *pieces);

#endif
