/* A two-stage detector that runs in the renderer's command buffer. It sees only the colour attachment. */
#ifndef DETECTOR_DETECTOR_H
#define DETECTOR_DETECTOR_H

#include "detection.h"
#include "glue.h"

typedef enum pool_step { SHRINK, BLUR, FIND_PEAKS, SUPPRESS, CROP, POOL_STEP_COUNT } pool_step;

typedef struct detector {
    const gpu *host;
    vkp_context *context;
    vkp_plan *plans[POOL_STEP_COUNT];
    glue shaders;
} detector;

/* One for each frame in flight. */
typedef struct detector_frame {
    vkp_binding *bindings[POOL_STEP_COUNT];
    glue_frame memory;
} detector_frame;

/* With `shuffle_crops` each box is classified by another box's crop. */
detector detector_create(const gpu *host, VkFormat format, VkExtent2D size, bool shuffle_crops);
void detector_destroy(const detector *model);

detector_frame detector_frame_create(const detector *model, VkImageView colour, VkExtent2D size);
void detector_frame_destroy(const detector *model, const detector_frame *frame);

/* The image must be ready for compute shaders, in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL. */
void detector_record(const recording *into, const detector *model, const detector_frame *frame);

/* Valid from when the frame's fence signals until the frame is submitted again. */
const detections *detector_results(const detector_frame *frame);

#endif
