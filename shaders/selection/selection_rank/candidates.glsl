// The candidates of a list, by item. Items follow the order of the scores in memory.
#include "selection/runs.glsl"

layout(binding = SLOT_IN) restrict readonly buffer Scores {
    uint scores[];
};
layout(binding = SLOT_TAGS) restrict readonly buffer Tags {
    uint tags[];
};
layout(binding = SLOT_COUNT) restrict readonly buffer Count {
    uint counts[];
};

OPTION(RANKS_CELLS); // Of a feature map, and not rows of scores.
OPTION(TAKES_BEST);  // An item is a row, and a team finds its best class.
OPTION(CLASS_DEPTH); // Its scores that an invocation loads at once.
OPTION(IN_ONE_RUN);  // An image's items lie side by side, in the order of their positions.
OPTION(HAS_THRESHOLD);
OPTION(THRESHOLD_ORDER);
OPTION(TAGS);
OPTION(TAG_TYPE);
OPTION(COUNTS_ROWS);
OPTION(CLASS_LIMIT); // With FROM_RUNS, the items are keys that go by class, and so many of each class are candidates.

const int STEP = GROUP / TEAM; // The items of a group at a time.
bool items_are_rows = RANKS_CELLS == 0 && (TAKES_BEST != 0 || IMAGE_LISTS == CLASS_COUNT);

shared uvec2 team_keys[TEAM > 1 ? GROUP : 1];

uint live_score_rows;

uint list_items(uint list) {
    if (FROM_RUNS != 0) {
        return load_header(FROM, list).x;
    }
    live_score_rows = uint(IN_SIZE[H]);
    if (COUNTS_ROWS != 0) {
        live_score_rows = min(counts[slot_origin(SLOT_COUNT) >> 2], live_score_rows);
    }
    return items_are_rows ? live_score_rows : uint(IN_SIZE[C] * IN_SIZE[H] * IN_SIZE[W]);
}

uint score_in(uint word, uint address) {
    return loose_element(word, address & 2u, SCORE_TYPE) & element_mask(SCORE_TYPE);
}

uint score_address(int slot, int image, ivec4 cell, uint item) {
    return IN_ONE_RUN != 0 ? address_of(slot, image, ivec4(0)) + item * uint(type_bytes(SCORE_TYPE))
                           : address_of(slot, image, cell);
}

uvec2 key_at(int image, ivec4 cell, uint item) {
    uint address = score_address(SLOT_IN, image, cell, item), score = score_in(scores[address >> 2], address);
    if (TAGS == TAGS_MAXIMA) {
        address = score_address(SLOT_TAGS, image, cell, item);
        uint times_zero = (score & MAGNITUDE) >= infinity_of(SCORE_TYPE) ? MAGNITUDE : score & SIGN_BIT;
        score = score == score_in(tags[address >> 2], address) ? score : times_zero; // A zero or NaN stays either way.
    }
    int position =
        RANKS_CELLS != 0 ? (cell[C] * IN_SIZE[H] + cell[H]) * IN_SIZE[W] + cell[W] : cell[H] * CLASS_COUNT + cell[C];
    return key_of(score, IN_ONE_RUN != 0 ? item : uint(position));
}

// Neighbouring invocations read neighbouring scores.
uint team_member() {
    return CHANNELS_LAST != 0 ? gl_LocalInvocationID.x % uint(TEAM) : gl_LocalInvocationID.x / uint(STEP);
}

// Member 0 gets it.
uvec2 best_of_row(int image, ivec4 cell) {
    uvec2 best = uvec2(0u);
    [[dont_unroll]] for (int start = 0; start < CLASS_COUNT; start += TEAM * CLASS_DEPTH) {
        [[unroll]] for (int i = 0; i < CLASS_DEPTH; i++) {
            cell[C] = min(start + i * TEAM + int(team_member()), CLASS_COUNT - 1);
            uvec2 key = key_at(image, cell, 0u);
            best = key.x > best.x ? key : best;
        }
    }
    if (TEAM > 1) {
        barrier();
        team_keys[gl_LocalInvocationID.x] = best;
        barrier();
        for (int member = 1; member < (team_member() == 0u ? TEAM : 0); member++) {
            uvec2 key = team_keys[gl_LocalInvocationID.x + uint(member * (CHANNELS_LAST != 0 ? 1 : STEP))];
            best = is_better(key, best) ? key : best;
        }
    }
    return best;
}

bool is_in_image(uint tag, uint address, int image) {
    if (TAG_TYPE == TYPE_F32) {
        return !is_nan(uintBitsToFloat(tag)) && to_int(uintBitsToFloat(tag)) == image;
    }
    return tag == uint(image) && (TAG_TYPE != TYPE_I64 || tags[(address >> 2) + 1u] == 0u);
}

// Where keys go by class, items are rows.
uint class_of_item(uint list, uint item) {
    return tags[address_of(SLOT_TAGS, image_of(list), ivec4(0, 0, item, 0)) >> 2];
}

// The key of this invocation's item, of those from `start` to before `end`. The whole group must call this. Loads past
// the end are repeated and not skipped, so that several can be under way.
uvec3 candidate(uint list, uint start, uint end) {
    uint item =
        start + (CHANNELS_LAST != 0 ? gl_LocalInvocationID.x / uint(TEAM) : gl_LocalInvocationID.x % uint(STEP));
    bool counts = item < end && team_member() == 0u;
    item = min(item, end - 1u);
    if (FROM_RUNS != 0) {
        uvec3 key = load_key(FROM, list, item), earlier = load_key(FROM, list, item - min(uint(CLASS_LIMIT), item));
        return counts && (item < uint(CLASS_LIMIT) || earlier.z != key.z) ? uvec3(key.xy, 0u) : uvec3(0u);
    }
    ivec4 cell = ivec4(list % uint(IMAGE_LISTS), 0, item, 0);
    int image = 0;
    if (!items_are_rows) {
        cell = piece_cell(item, IN_SIZE, image);
        counts = counts && (COUNTS_ROWS == 0 || uint(cell[H]) < live_score_rows);
    }
    image = image_of(list);
    uvec3 key = uvec3(TAKES_BEST != 0 ? best_of_row(image, cell) : key_at(image, cell, item), 0u);
    if (HAS_THRESHOLD != 0) {
        counts = counts && key.x > uint(THRESHOLD_ORDER) && key.x != NAN_ORDER;
    }
    if (TAGS == TAGS_CLASSES || TAGS == TAGS_IMAGES) {
        uint address = address_of(SLOT_TAGS, image, cell), tag = tags[address >> 2];
        key.z = TAGS == TAGS_CLASSES ? tag : 0u;
        counts = counts && (TAGS == TAGS_CLASSES || is_in_image(tag, address, image));
    }
    return counts ? key : uvec3(0u);
}
