/* Objects that drift, spin and bounce off the walls and each other. The renderer and the score read the scene; the
 * detector never does. */
#ifndef DETECTOR_SCENE_H
#define DETECTOR_SCENE_H

#include "detection.h"

/* A polygon or star that fits a circle of radius 1. */
typedef struct object_kind {
    const char *name;
    float colour[3];
    int corners;
    float waist;    /* The radius half way between two tips, as a share of theirs. */
    float rounding; /* The radius of the tips: 1 makes a disc. */
    float hole;     /* The radius of a hole in the middle. */
} object_kind;

extern const object_kind object_kinds[KIND_COUNT];

/* Lengths are in pixels, and speeds are per frame. */
typedef struct object {
    uint32_t kind;
    float radius;
    float centre[2], velocity[2];
    float angle, spin;
} object;

enum { MAX_OBJECTS = 64 };

typedef struct scene {
    float size[2];
    float gap; /* The least space between two objects. */
    uint32_t count;
    object objects[MAX_OBJECTS];
} scene;

/* The sides are at least MIN_SIDE. */
enum { MIN_SIDE = 48 };
scene scene_create(uint64_t seed, uint32_t width, uint32_t height);

void scene_advance(scene *world);

box object_box(const object *item);

#endif
