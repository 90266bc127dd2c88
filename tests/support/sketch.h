/* Random parameters and input shapes for each operator. Every axis and side is drawn on its own. */
#ifndef VKP_SUPPORT_SKETCH_H
#define VKP_SUPPORT_SKETCH_H

#include <vkpool/problem.h>

#include "support/rng.h"

typedef struct vkp_sketch {
    vkp_rng *rng;
    bool ordinary; /* Like the layers of real networks, which the fast kernels serve. */
    char text[VKP_PROBLEM_TEXT_SIZE];
    vkp_tensor input; /* Its type and layout are given. */
    int axes;
    int offset_channels, offset_side; /* Of learnt offsets; 0 without them. */
    /* For suppression, `input` gives only the scores' type and sizes: images, classes and rows. */
    bool has_image_axis, has_class_boxes;
} vkp_sketch;

#define TYPE_BIT(type) (1U << (type))
#define HALF_AND_SINGLE (TYPE_BIT(VKP_F32) | TYPE_BIT(VKP_F16))
#define FLOAT_TYPES (HALF_AND_SINGLE | TYPE_BIT(VKP_BF16))
#define BYTE_TYPES (TYPE_BIT(VKP_U8) | TYPE_BIT(VKP_I8))

/* Some of the sketches are refused, such as a window larger than its input. */
typedef struct vkp_sketcher {
    const char *name;
    uint32_t types;
    void (*draw)(vkp_sketch *sketch);
} vkp_sketcher;

/* Each list ends with a null name. */
extern const vkp_sketcher vkp_window_sketchers[];
extern const vkp_sketcher vkp_roi_sketchers[];
extern const vkp_sketcher vkp_selection_sketchers[];

/* The packed inputs of a suppression, and the types of its results, which `rng` chooses. */
vkp_tensors vkp_sketched_candidates(const vkp_sketch *sketch, const vkp_problem_inputs *needs, vkp_rng *rng);

/* Draws the input's shape, with `axes` spatial axes, or 1 to 3 if that is 0. */
void vkp_sketch_shape(vkp_sketch *sketch, int axes);

/* Each of these appends a key. */
void vkp_sketch_list(vkp_sketch *sketch, const char *key, const int *values, int count);
void vkp_sketch_real(vkp_sketch *sketch, const char *key, double value);
void vkp_sketch_word(vkp_sketch *sketch, const char *key, const char *word);
void vkp_sketch_set(vkp_sketch *sketch, const char *key, int value);
int vkp_sketch_int(vkp_sketch *sketch, const char *key, int low, int high);
bool vkp_sketch_flag(vkp_sketch *sketch, const char *key, double probability);

/* Appends keys of vkp_convert_desc that suit a result of this shape, and any smaller one. */
void vkp_sketch_conversion(vkp_sketch *sketch, const vkp_tensor *largest, bool may_letterbox);

/* Appends the quantisation of an 8-bit input and, in some draws if `requantises`, another for the output. */
void vkp_sketch_quantization(vkp_sketch *sketch, bool requantises);

#endif
