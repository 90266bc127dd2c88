#include "core/fixture.h"

#include <stdlib.h>

#include "reference/cells.h"

static bool take_prefix(const char **text, const char *word, char mark) {
    const size_t length = strlen(word);
    const bool found = strncmp(*text, word, length) == 0 && (*text)[length] == mark;
    *text += found ? length + 1 : 0;
    return found;
}

static const char *parse_tensor(const char *text, vkp_layout layout, vkp_tensors *tensors) {
    vkp_tensor *const by_role[] = {&tensors->input,
                                   &tensors->coarser[0],
                                   &tensors->coarser[1],
                                   &tensors->coarser[2],
                                   &tensors->coarser[3],
                                   &tensors->boxes,
                                   &tensors->batch_indices,
                                   NULL,
                                   &tensors->offsets,
                                   &tensors->indices,
                                   &tensors->output,
                                   [VKP_SCORES] = &tensors->scores,
                                   &tensors->classes,
                                   &tensors->kept_boxes,
                                   &tensors->kept_batch_indices};
    vkp_tensor *tensor = &tensors->input;
    for (size_t role = 0; role < VKP_COUNT(by_role); ++role) {
        if (by_role[role] && take_prefix(&text, vkp_role_name((vkp_role)role), '=')) {
            tensor = by_role[role];
        }
    }
    *tensor = (vkp_tensor){.type = VKP_F32, .layout = layout};
    for (int type = VKP_F32; type <= VKP_U32; ++type) {
        tensor->type = take_prefix(&text, vkp_type_name((vkp_type)type), ':') ? (vkp_type)type : tensor->type;
    }
    char *end = NULL;
    do {
        tensor->shape[tensor->rank++] = strtoll(text, &end, 10);
        text = *end == '\0' ? end : end + 1;
    } while (*end == 'x');
    return text;
}

vkp_status try_build(const char *problem, const char *tensors, vkp_op *op, vkp_error *error) {
    vkp_problem parsed;
    vkp_problem_inputs needs;
    VKP_TRY(vkp_problem_parse(problem, &parsed, error));
    VKP_TRY(vkp_problem_needs(&parsed, VKP_TYPE_NONE, &needs, error));
    vkp_tensors given = {0};
    while (*tensors != '\0') {
        tensors = parse_tensor(tensors, needs.layout, &given);
    }
    return vkp_problem_build(&parsed, &given, op, error);
}

vkp_op must_build(const char *problem, const char *tensors) {
    vkp_op op = {0};
    vkp_error error;
    if (try_build(problem, tensors, &op, &error) != VKP_OK) {
        fail_msg("%s on %s: %s", problem, tensors, error.message);
    }
    return op;
}

int64_t fixture_count(const fixture *f, vkp_role role) {
    const vkp_tensor tensor = vkp_op_tensor(&f->op, role);
    return (int64_t)vkp_tensor_elements(&tensor);
}

static vkp_host_map locate(const fixture *f, vkp_role role, int64_t element, vkp_cell *cell) {
    const vkp_tensor tensor = vkp_op_tensor(&f->op, role);
    const vkp_host_map host = {vkp_tensor_map(&tensor), vkp_array_of(&f->arrays, (int32_t)role).data};
    assert_true(vkp_cell_of_index(&host.map, INDEX_IN_TENSOR, element, cell));
    return host;
}

double fixture_get(const fixture *f, vkp_role role, int64_t element) {
    vkp_cell cell;
    const vkp_host_map host = locate(f, role, element, &cell);
    return vkp_type_in(host.map.type, TYPES_INDEX | TYPE_BIT(VKP_U32)) ? (double)vkp_load_index(&host, &cell)
                                                                       : vkp_load(&host, &cell);
}

void fixture_put(const fixture *f, vkp_role role, int64_t element, double value) {
    vkp_cell cell;
    const vkp_host_map host = locate(f, role, element, &cell);
    if (vkp_type_in(host.map.type, TYPES_INDEX | TYPE_BIT(VKP_U32))) {
        vkp_store_index(&host, &cell, (int64_t)value);
    } else {
        vkp_store(&host, &cell, (float)value);
    }
}

void fixture_set(const fixture *f, vkp_role role, const char *values) {
    const int64_t count = fixture_count(f, role);
    const char *text = values;
    for (int64_t i = 0; i < count; ++i) {
        char *end = NULL;
        const double value = strtod(text, &end);
        fixture_put(f, role, i, strcmp(values, "count") == 0 ? (double)i : value);
        text = *end == '\0' ? values : end;
    }
}

void fixture_expect(const fixture *f, vkp_role role, const char *values) {
    const int64_t count = fixture_count(f, role);
    for (int64_t i = 0; i < count; ++i) {
        char *end = NULL;
        const double expected = strtod(values, &end);
        const double got = fixture_get(f, role, i);
        const bool close = isfinite(expected) && fabs(got - expected) <= 1e-6 * fabs(expected);
        if (end == values || !(close || got == expected || (isnan(got) && isnan(expected)))) {
            fail_msg("%s: %s[%d] is %.9g, not the first of '%s'", vkp_op_label(&f->op), vkp_role_name(role), (int)i,
                     got, values);
        }
        values = end;
    }
    assert_string_equal(values, "");
}

static void allocate_missing(fixture *f) {
    for (int role = 0; role < VKP_ROLE_COUNT; ++role) {
        const vkp_tensor tensor = vkp_op_tensor(&f->op, (vkp_role)role);
        vkp_array *array = vkp_arrays_at(&f->arrays, (vkp_role)role);
        if (!array->data && vkp_tensor_bytes(&tensor) > 0) {
            array->size = vkp_tensor_bytes(&tensor);
            array->data = test_calloc(array->size, 1);
            for (int64_t i = fixture_count(f, (vkp_role)role); i > 0; --i) {
                fixture_put(f, (vkp_role)role, i - 1, UNTOUCHED);
            }
        }
    }
}

fixture fixture_of(vkp_op op) {
    fixture f = {.op = op};
    allocate_missing(&f);
    return f;
}

void fixture_turn_back(fixture *f, vkp_gradient_mode mode) {
    assert_int_equal(vkp_op_backward(&f->op, &(vkp_backward_desc){.mode = mode}, &f->op, NULL), VKP_OK);
    allocate_missing(f);
}

void fixture_run(const fixture *f) {
    vkp_error error;
    if (vkp_reference_run(&f->op, &f->arrays, &error) != VKP_OK) {
        fail_msg("%s: %s", vkp_op_label(&f->op), error.message);
    }
}

void fixture_free(fixture *f) {
    for (int role = 0; role < VKP_ROLE_COUNT; ++role) {
        test_free(vkp_array_of(&f->arrays, role).data);
    }
}
