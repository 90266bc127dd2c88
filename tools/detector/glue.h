/* The detector's own compute shaders, which run between vkpool's operators, and the buffers that they all share. */
#ifndef DETECTOR_GLUE_H
#define DETECTOR_GLUE_H

#include "resources.h"
#include "stages.h"

typedef enum glue_pass { SCORE_CELLS, GROW_BOXES, CLASSIFY, GLUE_PASS_COUNT } glue_pass;

/* PROPOSALS holds their count at 0, and their boxes from BOXES_OFFSET on. */
typedef enum buffer_id {
    CELLS,
    OBJECTNESS,
    HEAT,
    PEAK_HEATS,
    PEAK_CELLS,
    CANDIDATES,
    PROPOSALS,
    CROPS,
    DETECTIONS,
    BUFFER_COUNT
} buffer_id;

/* The push constants of glue.glsl. */
typedef struct glue_constants {
    int32_t grid_width, grid_height;
    int32_t cell_size;
    uint32_t crop_shift;
} glue_constants;

typedef struct glue {
    glue_constants constants;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[GLUE_PASS_COUNT];
} glue;

/* One for each frame in flight. */
typedef struct glue_frame {
    gpu_buffer buffers[BUFFER_COUNT];
    VkDescriptorPool pool;
    VkDescriptorSet sets[GLUE_PASS_COUNT];
} glue_frame;

glue glue_create(const gpu *host, glue_constants constants);
void glue_destroy(const gpu *host, const glue *shaders);

glue_frame glue_frame_create(const gpu *host, const glue *shaders);
void glue_frame_destroy(const gpu *host, const glue_frame *frame);

/* It binds all that it needs, as vkpool's runs disturb the compute state. It adds no barrier. */
void glue_record(const recording *into, const glue *shaders, const glue_frame *frame, glue_pass pass);

#endif
