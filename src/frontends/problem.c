/* Problems: parsing, printing, and handing them to their front ends. */
#include <math.h>
#include <string.h>

#include "frontends/catalog.h"
#include "frontends/convert.h"
#include "frontends/settings.h"
#include "frontends/values.h"

#define PROBLEM_MAGIC 0x766b7070U

_Static_assert(sizeof(vkp_settings) <= sizeof(vkp_problem), "the settings must fit in a vkp_problem");

static vkp_status unpack(const vkp_problem *problem, vkp_settings *settings, vkp_error *error) {
    VKP_REQUIRE(problem, error);
    memcpy(settings, problem, sizeof *settings);
    if (settings->magic != PROBLEM_MAGIC) {
        return vkp_fail(error, VKP_ERROR_NOT_AN_OPERATOR, "problem was not made by a vkp_problem_ function");
    }
    return VKP_OK;
}

static void pack(vkp_settings *settings, vkp_problem *problem) {
    settings->magic = PROBLEM_MAGIC;
    memset(problem, 0, sizeof *problem);
    memcpy(problem, settings, sizeof *settings);
}

static void *field_of(vkp_settings *settings, const vkp_key *key) {
    return (key->flags & KEY_EXTRA ? (char *)&settings->extra : (char *)settings->desc) + key->offset;
}

static vkp_status start(vkp_word name, vkp_settings *settings, vkp_error *error) {
    const vkp_operator *entry = NULL;
    VKP_TRY(vkp_find_operator(vkp_word_trim(name), &entry, error));
    *settings = (vkp_settings){.entry = entry, .named_axes = vkp_named_axes(entry, vkp_word_trim(name))};
    return VKP_OK;
}

static vkp_status state(vkp_settings *settings, size_t index, vkp_word value, vkp_error *error) {
    const vkp_key *key = vkp_key_at(settings->entry, index);
    if (vkp_value_asks_for_default(key, value)) {
        settings->stated &= ~(1U << index);
        vkp_value_clear(key, field_of(settings, key));
        return VKP_OK;
    }
    settings->stated |= 1U << index;
    return vkp_value_parse(key, value, field_of(settings, key), error);
}

vkp_status vkp_problem_start(const char *operator_name, vkp_problem *problem, vkp_error *error) {
    VKP_REQUIRE(operator_name, error);
    VKP_REQUIRE(problem, error);
    vkp_settings settings;
    VKP_TRY(start(vkp_word_of(operator_name), &settings, error));
    pack(&settings, problem);
    return VKP_OK;
}

vkp_status vkp_problem_set(vkp_problem *problem, const char *key, const char *value, vkp_error *error) {
    VKP_REQUIRE(key, error);
    VKP_REQUIRE(value, error);
    vkp_settings settings;
    size_t index = 0;
    VKP_TRY(unpack(problem, &settings, error));
    VKP_TRY(vkp_find_key(settings.entry, vkp_word_trim(vkp_word_of(key)), &index, error));
    VKP_TRY(state(&settings, index, vkp_word_of(value), error));
    pack(&settings, problem);
    return VKP_OK;
}

static const char *skip_blanks(const char *text) {
    while (vkp_is_blank(*text)) {
        ++text;
    }
    return text;
}

/* The next run of characters that are neither blank nor `stop`. */
static vkp_word next_word(const char *text, char stop) {
    vkp_word word = {skip_blanks(text), skip_blanks(text)};
    while (*word.end != '\0' && *word.end != stop && !vkp_is_blank(*word.end)) {
        ++word.end;
    }
    return word;
}

/* Whether a comma stands between two keys, as in the arguments of a call. */
static bool separates_keys(const char *comma) {
    const char *end = skip_blanks(comma + 1);
    while (*end != '\0' && !vkp_is_blank(*end) && *end != ',' && *end != '=') {
        ++end;
    }
    return *skip_blanks(end) == '=';
}

static bool joins_numbers(char c) {
    return c == ',' || c == '/';
}

/* A value runs on across blanks that stand within brackets, or beside a comma or a slash. */
static vkp_word next_value(const char *text) {
    vkp_word value = {skip_blanks(text), skip_blanks(text)};
    if (*value.end == '(' || *value.end == '[') {
        value.end += strcspn(value.end, ")]");
    }
    for (const char *next = value.end; *next != '\0' && !(*next == ',' && separates_keys(next));
         next = skip_blanks(value.end)) {
        if (next != value.end && !joins_numbers(*next) && !joins_numbers(value.end[-1])) {
            break;
        }
        value.end = next + 1;
    }
    return value;
}

/* `seen` has a bit for each key so far, as `stated` has, but also for those that asked for their default. */
static vkp_status parse_pair(const char **text, uint32_t *seen, vkp_settings *settings, vkp_error *error) {
    const vkp_word name = next_word(*text, '=');
    size_t index = 0;
    VKP_TRY(vkp_find_key(settings->entry, name, &index, error));
    const char *key = vkp_key_at(settings->entry, index)->info.name;
    if (*skip_blanks(name.end) != '=') {
        return vkp_fail(error, VKP_ERROR_KEY_VALUE, "%s has no value; write %s=VALUE", key, key);
    }
    if (*seen >> index & 1U) {
        return vkp_fail(error, VKP_ERROR_KEY_VALUE, "%s is stated twice", key);
    }
    *seen |= 1U << index;
    const vkp_word value = next_value(skip_blanks(name.end) + 1);
    *text = skip_blanks(value.end);
    *text += **text == ',';
    return state(settings, index, value, error);
}

vkp_status vkp_problem_parse(const char *text, vkp_problem *problem, vkp_error *error) {
    VKP_REQUIRE(text, error);
    VKP_REQUIRE(problem, error);
    const vkp_word name = next_word(text, '\0');
    vkp_settings settings;
    VKP_TRY(start(name, &settings, error));
    uint32_t seen = 0;
    for (text = name.end; *skip_blanks(text) != '\0';) {
        VKP_TRY(parse_pair(&text, &seen, &settings, error));
    }
    pack(&settings, problem);
    return VKP_OK;
}

const vkp_operator_info *vkp_problem_operator(const vkp_problem *problem) {
    vkp_settings settings;
    return unpack(problem, &settings, NULL) == VKP_OK ? &settings.entry->info : NULL;
}

bool vkp_problem_has(const vkp_problem *problem, const char *key) {
    vkp_settings settings;
    return key && unpack(problem, &settings, NULL) == VKP_OK && vkp_settings_state(&settings, key);
}

size_t vkp_problem_print(const vkp_problem *problem, char *text, size_t size) {
    vkp_text printed = vkp_text_start(text, size);
    vkp_settings settings;
    if (unpack(problem, &settings, NULL) != VKP_OK) {
        return 0;
    }
    vkp_text_add(&printed, "%s", vkp_operator_name(settings.entry, settings.named_axes));
    for (size_t i = 0; vkp_key_at(settings.entry, i); ++i) {
        const vkp_key *key = vkp_key_at(settings.entry, i);
        if (settings.stated >> i & 1U) {
            vkp_value_print(&printed, key, field_of(&settings, key));
        }
    }
    return printed.length;
}

static vkp_status settle(vkp_settings *settings, vkp_type input_type, vkp_problem_inputs *needs, vkp_error *error) {
    const vkp_operator *entry = settings->entry;
    for (size_t i = 0; i < entry->key_count; ++i) {
        const vkp_key_info *key = &entry->keys[i].info;
        if (key->required && !(settings->stated >> i & 1U)) {
            return vkp_fail(error, VKP_ERROR_KEY_MISSING, "%s needs the key %s: %s", entry->info.name, key->name,
                            key->help);
        }
    }
    *needs = entry->needs;
    needs->levels = 1;
    needs->box_unit = 1;
    if (vkp_settings_state(settings, "layout")) {
        needs->layout = (vkp_layout)settings->extra.layout;
    }
    if (vkp_settings_state(settings, "type")) {
        needs->type = (vkp_type)(VKP_F32 + settings->extra.type);
    }
    if (needs->box_columns > 0 && needs->box_type == VKP_TYPE_NONE) {
        const vkp_type stated = needs->type != VKP_TYPE_NONE ? needs->type : VKP_F32;
        needs->box_type = input_type != VKP_TYPE_NONE ? input_type : stated;
    }
    return entry->settle ? entry->settle(settings, needs, error) : VKP_OK;
}

vkp_status vkp_problem_needs(const vkp_problem *problem, vkp_type input_type, vkp_problem_inputs *inputs,
                             vkp_error *error) {
    VKP_REQUIRE(inputs, error);
    vkp_settings settings;
    vkp_problem_inputs needs;
    VKP_TRY(unpack(problem, &settings, error));
    VKP_TRY(settle(&settings, input_type, &needs, error));
    *inputs = needs;
    return VKP_OK;
}

/* The spatial axes that the name or a list states; 0 if none does. */
static int32_t stated_axes(vkp_settings *settings, int32_t rank) {
    int32_t axes = settings->named_axes;
    for (size_t i = 0; axes == 0 && i < settings->entry->key_count; ++i) {
        const vkp_key *key = &settings->entry->keys[i];
        int32_t count = key->flags & KEY_BY_AXIS ? ((const vkp_list *)field_of(settings, key))->count : 0;
        if ((key->flags & KEY_OR_SHAPE) && count >= rank) {
            count -= 2;
        }
        axes = count > 1 ? count : 0;
    }
    return axes;
}

vkp_status vkp_problem_lacks_batch(const vkp_problem *problem, int32_t rank, bool *lacks, vkp_error *error) {
    VKP_REQUIRE(lacks, error);
    vkp_settings settings;
    VKP_TRY(unpack(problem, &settings, error));
    const char *const *names = settings.entry->info.names_by_axes;
    const int32_t axes = stated_axes(&settings, rank);
    *lacks = names && rank >= 2 && rank < VKP_MAX_RANK && rank - 1 == (axes == 0 ? 1 : axes);
    if (names && axes == 0 && rank == 3) {
        return vkp_fail(
            error, VKP_ERROR_AMBIGUOUS_RANK,
            "an input of three axes may be a batch of lines or one image: write %s for N, C, L, or %s for C, H, W",
            names[0], names[1]);
    }
    return VKP_OK;
}

static vkp_status check_named_axes(const vkp_settings *settings, int32_t rank, vkp_error *error) {
    if (settings->named_axes != 0 && rank != 0 && rank != settings->named_axes + 2) {
        return vkp_fail(error, VKP_ERROR_TENSOR_RANK, "%s: input: the rank is %d, but must be %d with the batch axis",
                        vkp_operator_name(settings->entry, settings->named_axes), rank, settings->named_axes + 2);
    }
    return VKP_OK;
}

static vkp_status apply_type(vkp_type type, vkp_tensors *tensors, vkp_error *error) {
    vkp_tensor *maps[] = {&tensors->input,      &tensors->coarser[0], &tensors->coarser[1],
                          &tensors->coarser[2], &tensors->coarser[3], &tensors->output};
    for (size_t i = 0; i < VKP_COUNT(maps); ++i) {
        if (type == VKP_BF16 && maps[i]->type == VKP_U16) {
            maps[i]->type = VKP_BF16;
        }
    }
    if (type != VKP_TYPE_NONE && tensors->input.rank != 0 && tensors->input.type != type) {
        return vkp_fail(error, VKP_ERROR_TENSOR_TYPE, "type is %s, but the input is %s", vkp_type_name(type),
                        vkp_type_name(tensors->input.type));
    }
    return VKP_OK;
}

/* A tensor's scale of 0 means that it has none, so a stated one is checked here. */
static vkp_status apply_scale(const vkp_settings *settings, const char *key, float scale, vkp_tensor *tensor,
                              vkp_error *error) {
    if (!vkp_settings_state(settings, key)) {
        return VKP_OK;
    }
    if (!isfinite(scale) || scale <= 0) {
        return vkp_fail(error, VKP_ERROR_TENSOR_QUANTIZATION, "%s is %g, but must be positive and finite", key, scale);
    }
    tensor->scale = scale;
    return VKP_OK;
}

static vkp_status apply_quantization(const vkp_settings *settings, vkp_tensors *tensors, vkp_error *error) {
    const vkp_extra_keys *extra = &settings->extra;
    VKP_TRY(apply_scale(settings, "input_scale", extra->input_scale, &tensors->input, error));
    if (vkp_settings_state(settings, "input_zero_point")) {
        tensors->input.zero_point = extra->input_zero_point;
    }
    if (extra->fraction_bits != 0) {
        tensors->input.fraction_bits = extra->fraction_bits;
    }
    if (tensors->output.scale == 0 && tensors->output.zero_point == 0) {
        tensors->output.scale = tensors->input.scale;
        tensors->output.zero_point = tensors->input.zero_point;
    }
    if (vkp_settings_state(settings, "output_zero_point")) {
        tensors->output.zero_point = extra->output_zero_point;
    }
    return apply_scale(settings, "output_scale", extra->output_scale, &tensors->output, error);
}

vkp_status vkp_problem_build(const vkp_problem *problem, const vkp_tensors *tensors, vkp_op *op, vkp_error *error) {
    VKP_REQUIRE(tensors, error);
    VKP_REQUIRE(op, error);
    vkp_settings settings;
    vkp_problem_inputs needs = {0};
    vkp_tensors stated = *tensors;
    VKP_TRY(unpack(problem, &settings, error));
    VKP_TRY(settle(&settings, tensors->input.type, &needs, error));
    if (needs.score_axes != VKP_NO_SCORES) { /* The shared keys speak of the scores. */
        stated.input = stated.scores;
    }
    VKP_TRY(apply_type(needs.type, &stated, error));
    VKP_TRY(check_named_axes(&settings, tensors->input.rank, error));
    const bool converts = vkp_keys_convert(&settings.extra);
    if (converts) {
        settings.extra.convert.output = stated.output;
        stated.output = (vkp_tensor){0};
    }
    VKP_TRY(apply_quantization(&settings, &stated, error));
    if (needs.score_axes != VKP_NO_SCORES) {
        stated.scores = stated.input;
        stated.kept_scores.scale = stated.output.scale;
        stated.kept_scores.zero_point = stated.output.zero_point;
    }
    vkp_op built;
    VKP_TRY(vkp_frontend_run(settings.entry, settings.desc, &stated, &built, error));
    VKP_TRY(converts ? vkp_op_convert(&built, &settings.extra.convert, error) : VKP_OK);
    *op = built;
    return VKP_OK;
}
