#include "roles.h"

bool role_is_written(const vkp_op *op, vkp_role role) {
    return (vkp_op_access(op, role) & VKP_ACCESS_WRITE) != 0;
}

bool role_is_read(const vkp_op *op, vkp_role role) {
    return vkp_op_access(op, role) == VKP_ACCESS_READ;
}

bool role_allocate(role_arrays *arrays, const vkp_op *op, vkp_role role, failure *why) {
    if (arrays->of[role].data) {
        return true;
    }
    const vkp_tensor tensor = vkp_op_tensor(op, role);
    arrays->of[role] = array_for_tensor(&tensor);
    return array_allocate(&arrays->of[role], why) || FAIL_WITHIN(why, "%s", vkp_role_name(role));
}

bool roles_allocate_results(role_arrays *arrays, const vkp_op *op, failure *why) {
    FOR_EACH_ROLE (role) {
        if (role_is_written(op, role) && !role_allocate(arrays, op, role, why)) {
            return false;
        }
    }
    return true;
}

vkp_arrays roles_for_library(const role_arrays *arrays) {
    vkp_arrays memory = {0};
    FOR_EACH_ROLE (role) {
        if (arrays->of[role].data) {
            *vkp_arrays_at(&memory, role) = (vkp_array){arrays->of[role].data, array_bytes(&arrays->of[role])};
        }
    }
    return memory;
}

void roles_free(role_arrays *arrays) {
    FOR_EACH_ROLE (role) {
        array_free(&arrays->of[role]);
    }
}
