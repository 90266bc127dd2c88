/* An operator's arrays, by vkp_role. */
#ifndef VKP_COMMAND_ROLES_H
#define VKP_COMMAND_ROLES_H

#include <vkpool/op.h>

#include "formats/array.h"

#define FOR_EACH_ROLE(role) for (vkp_role role = VKP_INPUT; (role) < VKP_ROLE_COUNT; (role)++)

static inline bool role_is_input_gradient(vkp_role role) {
    return role >= VKP_GRAD_INPUT && role < VKP_GRAD_INPUT + VKP_MAX_LEVELS;
}

/* Starts zeroed, and owns its memory. */
typedef struct role_arrays {
    array of[VKP_ROLE_COUNT];
} role_arrays;

bool role_is_written(const vkp_op *op, vkp_role role);
bool role_is_read(const vkp_op *op, vkp_role role);

/* Gives zeroed memory to a role that has none yet. */
bool role_allocate(role_arrays *arrays, const vkp_op *op, vkp_role role, failure *why);

/* Does so for every role that the operator writes. */
bool roles_allocate_results(role_arrays *arrays, const vkp_op *op, failure *why);

vkp_arrays roles_for_library(const role_arrays *arrays);
void roles_free(role_arrays *arrays);

#endif
