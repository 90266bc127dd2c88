/* The example's ground truth and its scoring, which decide whether its precision and recall mean anything. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "detector/faces/room.h"
#include "detector/score.h"

static void assert_apart_and_inside(const scene *world) {
    for (uint32_t i = 0; i < world->count; i++) {
        box a = object_box(&world->objects[i]);
        assert_true(a.left > 0 && a.top > 0 && a.right < world->size[0] && a.bottom < world->size[1]);
        for (uint32_t j = 0; j < i; j++) {
            box b = object_box(&world->objects[j]);
            float gap = fmaxf(fmaxf(a.left - b.right, b.left - a.right), fmaxf(a.top - b.bottom, b.top - a.bottom));
            assert_true(gap > 0.99F * world->gap);
        }
    }
}

static void objects_stay_apart_and_inside_the_frame(void **state) {
    (void)state;
    const uint32_t sizes[][2] = {{MIN_SIDE, MIN_SIDE}, {161, 119}, {720, 1280}, {3840, 2160}, {16384, MIN_SIDE}};
    for (uint64_t seed = 0; seed < 100; seed++) {
        scene world = scene_create(seed, sizes[seed % 5][0], sizes[seed % 5][1]);
        assert_in_range(world.count, 1, MAX_OBJECTS);
        for (int frame = 0; frame < 100; frame++) {
            assert_apart_and_inside(&world);
            scene_advance(&world);
        }
    }
}

static void a_scene_has_every_kind_and_follows_its_seed(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        scene world = scene_create(seed, 160, 120);
        scene same = scene_create(seed, 160, 120);
        scene other = scene_create(seed + 1, 160, 120);
        unsigned kinds = 0;
        for (uint32_t i = 0; i < world.count; i++) {
            kinds |= 1U << world.objects[i].kind;
        }
        assert_int_equal(kinds, (1U << KIND_COUNT) - 1);
        assert_memory_equal(&world, &same, sizeof world);
        assert_memory_not_equal(world.objects, other.objects, sizeof world.objects);
        scene_advance(&same);
        assert_memory_not_equal(world.objects, same.objects, sizeof world.objects);
    }
}

static void a_ball_and_a_crate_differ_only_in_shape(void **state) {
    (void)state;
    assert_memory_equal(object_kinds[KIND_BALL].colour, object_kinds[KIND_CRATE].colour, sizeof(float[3]));
    object item = {.kind = KIND_BALL, .radius = 100, .centre = {200, 300}, .angle = atanf(1)};
    assert_float_equal(object_box(&item).left, 100, 0.01);
    assert_float_equal(object_box(&item).bottom, 400, 0.01);
    item.kind = KIND_CRATE; /* Upright: half its side is 88 / sqrt(2) + 12. */
    assert_float_equal(object_box(&item).left, 125.77F, 0.01);
    assert_float_equal(object_box(&item).bottom, 374.23F, 0.01);
}

/* Scores the guesses against a ball whose box is 0, 0, 100, 100, and a ring elsewhere. */
static score score_of(const detection *found, uint32_t count) {
    scene truth = {.count = 2,
                   .objects = {{.kind = KIND_BALL, .radius = 50, .centre = {50, 50}},
                               {.kind = KIND_RING, .radius = 50, .centre = {500, 500}}}};
    score total = {0};
    score_frame(&total, &truth, found, count);
    return total;
}

static void a_match_needs_half_the_union_and_the_right_kind(void **state) {
    (void)state;
    assert_int_equal(score_of(&(detection){{0, 0, 100, 51}, KIND_BALL, 1}, 1).matches, 1);
    assert_int_equal(score_of(&(detection){{0, 0, 100, 49}, KIND_BALL, 1}, 1).matches, 0);
    assert_int_equal(score_of(&(detection){{0, 0, 100, 201}, KIND_BALL, 1}, 1).matches, 0);
    assert_int_equal(score_of(&(detection){{0, 0, 100, 100}, KIND_CRATE, 1}, 1).matches, 0);
    assert_int_equal(score_of(&(detection){{200, 200, 300, 300}, KIND_BALL, 1}, 1).matches, 0);
    assert_int_equal(score_of(&(detection){{NAN, NAN, NAN, NAN}, KIND_BALL, 1}, 1).matches, 0);
}

static void repeats_lower_precision_and_misses_lower_recall(void **state) {
    (void)state;
    detection ball = {{0, 0, 100, 80}, KIND_BALL, 1};
    detection turned_down = {{450, 450, 550, 550}, KIND_COUNT, 0};
    score total = score_of((detection[]){ball, ball, ball, ball, turned_down}, 5);
    assert_float_equal(score_precision(&total), 0.25, 1e-6);
    assert_float_equal(score_recall(&total), 0.5, 1e-6);
    assert_float_equal(score_mean_overlap(&total), 0.8, 1e-6);
    total = score_of(&ball, 0);
    assert_true(score_precision(&total) == 0 && score_recall(&total) == 0);
}

static void the_room_that_overflowed_doubles_up_to_a_limit(void **state) {
    (void)state;
    failure why;
    face_room room = {8192, 768};
    assert_true(face_room_grow(&room, ONET_OVERFLOW, &why) && room.rnet == 8192 && room.onet == 1536);
    assert_true(face_room_grow(&room, RNET_OVERFLOW | ONET_OVERFLOW, &why) && room.rnet == 16384 && room.onet == 3072);
    assert_false(face_room_grow(&(face_room){16384, 384}, RNET_OVERFLOW, &why));
    assert_false(face_room_grow(&(face_room){1024, 3072}, ONET_OVERFLOW, &why));
    assert_non_null(strstr(why.message, "too many candidates"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_stay_apart_and_inside_the_frame),
        cmocka_unit_test(a_scene_has_every_kind_and_follows_its_seed),
        cmocka_unit_test(a_ball_and_a_crate_differ_only_in_shape),
        cmocka_unit_test(a_match_needs_half_the_union_and_the_right_kind),
        cmocka_unit_test(repeats_lower_precision_and_misses_lower_recall),
        cmocka_unit_test(the_room_that_overflowed_doubles_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
