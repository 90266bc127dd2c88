/* What the steps of a selection share. Each step reads the runs of keys that the last one left in the scratch, and
 * writes its own. All their shapes follow from the largest sizes, so a resized plan only has emptier runs. */
#ifndef VKP_KERNELS_SELECTION_SELECTOR_H
#define VKP_KERNELS_SELECTION_SELECTOR_H

#include "passes/fast.h"
#include "shaders/selection/interface.h"

/* Sorted runs of keys: `count` in each of an image's `lists`. */
typedef struct vkp_runs {
    int64_t lists, count, room;
    bool has_classes;
    int64_t headers, keys; /* The bytes of scratch before them. */
} vkp_runs;

typedef struct vkp_selector {
    vkp_scheduler *scheduler;
    const vkp_job *job;
    const vkp_selection *rules;
    vkp_view scores, boxes, classes, batch_indices; /* On the axes of vkp_selection_map. */
    int64_t images;                                 /* At the largest size, as are these two. */
    int64_t image_lists;                            /* One, or one for each class. */
    int64_t items;                                  /* Of a list: the scores that could be candidates. */
    bool is_sparse;                                 /* Far fewer probably are. */

    vkp_runs runs;
    bool has_written; /* The last step wrote the results. */
    /* The steps are first taken without passes, to measure what an image needs: two parts that hold the runs in turn,
     * and one for the tallies of scores and then the matrices of overlaps. */
    bool measures;
    int side;
    int64_t side_bytes[2], table_bytes;

    vkp_view scratch;
    int64_t piece_images;             /* The most that go at once. */
    int64_t first_image, image_count; /* Those that go now. */
} vkp_selector;

vkp_selector vkp_selector_of(vkp_scheduler *scheduler, const vkp_job *job);

static inline int64_t vkp_all_lists(const vkp_selector *selector) {
    return vkp_max(selector->images, 1) * selector->image_lists;
}

/* Whether a group for each list keeps the device busy enough. */
static inline bool vkp_lists_fill_device(const vkp_selector *selector) {
    return 2 * vkp_all_lists(selector) >= vkp_resident_groups(selector->scheduler, 1);
}

/* Whether each class has a limit of its own within a list, so that its keys must first go by class. */
static inline bool vkp_limits_classes(const vkp_selector *selector) {
    return selector->rules->classes == CLASSES_GIVEN && selector->rules->class_limit < selector->items;
}

/* The most candidates of a list that enter suppression, and the most that it keeps. */
int64_t vkp_most_candidates(const vkp_selector *selector);

static inline int64_t vkp_most_kept(const vkp_selector *selector) {
    return vkp_min(vkp_most_candidates(selector), selector->rules->limit);
}

/* Starts a pass that reads the selector's runs, and binds the scratch. */
vkp_pass_builder vkp_selector_start(const vkp_selector *selector, const vkp_shader_variants shader, int64_t group);

/* Places the runs that the next step writes, and makes them the selector's. */
vkp_runs vkp_selector_advance(vkp_selector *selector, vkp_runs next);
void vkp_pass_set_runs(vkp_pass_builder *builder, vkp_runs from, vkp_runs to);

/* Binds the part of a view that the present images have. */
void vkp_selector_bind(const vkp_selector *selector, vkp_pass_builder *builder, int slot, const vkp_view *view);
void vkp_selector_bind_boxes(const vkp_selector *selector, vkp_pass_builder *builder);
void vkp_selector_emit(const vkp_selector *selector, vkp_pass_builder *builder, int64_t groups);

/* The bytes of scratch before the tallies or the matrices, and before the two counts that pass from one piece of images
 * to the next. */
static inline int64_t vkp_tables_offset(const vkp_selector *selector) {
    return selector->piece_images * (selector->side_bytes[0] + selector->side_bytes[1]);
}

static inline int64_t vkp_carries_offset(const vkp_selector *selector) {
    return vkp_tables_offset(selector) + selector->piece_images * selector->table_bytes;
}

#endif
