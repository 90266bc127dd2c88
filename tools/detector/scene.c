#include "scene.h"

#include <math.h>
#include <stdbool.h>

const object_kind object_kinds[KIND_COUNT] = {
    [KIND_BALL] = {"ball", {1.00F, 0.56F, 0.16F}, .corners = 4, .waist = 0.7071F, .rounding = 1},
    [KIND_CRATE] = {"crate", {1.00F, 0.56F, 0.16F}, .corners = 4, .waist = 0.7071F, .rounding = 0.12F},
    [KIND_RING] = {"ring", {0.16F, 0.80F, 0.98F}, .corners = 4, .waist = 0.7071F, .rounding = 1, .hole = 0.52F},
    [KIND_STAR] = {"star", {0.60F, 0.95F, 0.20F}, .corners = 5, .waist = 0.48F, .rounding = 0.1F},
    [KIND_WEDGE] = {"wedge", {1.00F, 0.24F, 0.60F}, .corners = 3, .waist = 0.5F, .rounding = 0.14F},
};

/* Lengths here are shares of the unit: the frame's short side, or LEAST_UNIT if that is more, so that a tiny frame
 * shows fewer objects rather than specks. */
#define LEAST_UNIT 120.0F
#define LEAST_RADIUS 0.055F
#define GREATEST_RADIUS 0.115F
#define GAP 0.05F
#define GREATEST_SPEED 0.018F
#define GREATEST_SPIN 0.08F
#define OBJECTS_PER_SQUARE_UNIT 8.0F
#define TURN 6.2831853F

enum { PLACING_TRIES = 200 };

/* SplitMix64, so that a seed gives the same scene everywhere. */
static float uniform(uint64_t *state, float low, float high) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30U)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27U)) * UINT64_C(0x94d049bb133111eb);
    return low + (high - low) * (float)((bits ^ (bits >> 31U)) >> 40U) * 0x1p-24F;
}

/* Whether `item` would keep its distance from the walls and from every object but number `self`. */
static bool has_room(const scene *world, const object *item, uint32_t self) {
    float from_wall = item->radius + world->gap / 2;
    for (int axis = 0; axis < 2; axis++) {
        if (item->centre[axis] < from_wall || item->centre[axis] > world->size[axis] - from_wall) {
            return false;
        }
    }
    for (uint32_t i = 0; i < world->count; i++) {
        const object *other = &world->objects[i];
        float apart = fmaxf(fabsf(item->centre[0] - other->centre[0]), fabsf(item->centre[1] - other->centre[1]));
        if (i != self && apart < item->radius + other->radius + world->gap) {
            return false;
        }
    }
    return true;
}

static object random_object(const scene *world, float unit, uint64_t *random) {
    object item = {.radius = unit * uniform(random, LEAST_RADIUS, GREATEST_RADIUS)};
    for (int axis = 0; axis < 2; axis++) {
        item.centre[axis] = uniform(random, item.radius, world->size[axis] - item.radius);
        item.velocity[axis] = unit * uniform(random, -GREATEST_SPEED, GREATEST_SPEED);
    }
    item.angle = uniform(random, 0, TURN);
    item.spin = uniform(random, -GREATEST_SPIN, GREATEST_SPIN);
    return item;
}

scene scene_create(uint64_t seed, uint32_t width, uint32_t height) {
    scene world = {.size = {(float)width, (float)height}};
    float unit = fmaxf(fminf(world.size[0], world.size[1]), LEAST_UNIT);
    world.gap = unit * GAP;
    float room = OBJECTS_PER_SQUARE_UNIT * world.size[0] * world.size[1] / (unit * unit);
    uint32_t wanted = (uint32_t)fminf(ceilf(room), MAX_OBJECTS);
    uint32_t first_kind = (uint32_t)uniform(&seed, 0, KIND_COUNT);
    for (uint32_t tries = 0; tries < PLACING_TRIES * wanted && world.count < wanted; tries++) {
        object item = random_object(&world, unit, &seed);
        item.kind = (first_kind + world.count) % KIND_COUNT;
        if (has_room(&world, &item, world.count)) {
            world.objects[world.count++] = item;
        }
    }
    return world;
}

void scene_advance(scene *world) {
    for (uint32_t i = 0; i < world->count; i++) {
        object *item = &world->objects[i];
        item->angle = fmodf(item->angle + item->spin, TURN);
        for (int axis = 0; axis < 2; axis++) {
            object moved = *item;
            moved.centre[axis] += item->velocity[axis];
            if (has_room(world, &moved, i)) {
                *item = moved;
            } else {
                item->velocity[axis] = -item->velocity[axis];
            }
        }
    }
}

box object_box(const object *item) {
    const object_kind *kind = &object_kinds[item->kind];
    float tip_radius = item->radius * kind->rounding;
    box bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < kind->corners; i++) {
        float bearing = item->angle + TURN * (float)i / (float)kind->corners;
        float x = item->centre[0] + (item->radius - tip_radius) * cosf(bearing);
        float y = item->centre[1] + (item->radius - tip_radius) * sinf(bearing);
        bounds = (box){fminf(bounds.left, x - tip_radius), fminf(bounds.top, y - tip_radius),
                       fmaxf(bounds.right, x + tip_radius), fmaxf(bounds.bottom, y + tip_radius)};
    }
    return bounds;
}
