/* Operators and their values, written as text. */
#ifndef TESTS_CORE_FIXTURE_H
#define TESTS_CORE_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vkpool/vkpool.h>

#include "core/fail.h"

/* Checks that `call`, which is given `&error`, fails with this identifier. */
#define assert_refused(call, expected)                                                                                 \
    do {                                                                                                               \
        vkp_error error = {0};                                                                                         \
        const vkp_status returned = (call);                                                                            \
        assert_string_equal(vkp_error_id_name(error.id), vkp_error_id_name(expected));                                 \
        assert_int_equal(returned, error.status);                                                                      \
    } while (0)

/* Builds a problem on tensors such as "u8:1x2x4x4 boxes=u16:3x5". Without a role a tensor is the input, and without a
 * type it is f32. */
vkp_status try_build(const char *problem, const char *tensors, vkp_op *op, vkp_error *error);
vkp_op must_build(const char *problem, const char *tensors);

/* An operator with memory for each of its tensors. Every element starts as UNTOUCHED. */
typedef struct fixture {
    vkp_op op;
    vkp_arrays arrays;
} fixture;

#define UNTOUCHED 77

fixture fixture_of(vkp_op op);
void fixture_free(fixture *f);
void fixture_run(const fixture *f);

/* Turns the operator into its backward pass; the memory stays, and the gradients get theirs. */
void fixture_turn_back(fixture *f, vkp_gradient_mode mode);

/* Elements are counted in the order of the shape, whatever the strides. */
int64_t fixture_count(const fixture *f, vkp_role role);
double fixture_get(const fixture *f, vkp_role role, int64_t element);
void fixture_put(const fixture *f, vkp_role role, int64_t element, double value);

/* Values are separated by blanks; they repeat until the tensor is full. "count" is 0, 1, 2 and so on. */
void fixture_set(const fixture *f, vkp_role role, const char *values);

/* Checks every element, to a relative 1e-6. NaN matches NaN. */
void fixture_expect(const fixture *f, vkp_role role, const char *values);

#endif
