// A counting sort of a group's boxes. The includer defines SORTED_BOXES, SORT_RUNS, and sort_key(i): a number below
// SORT_RUNS * RUN_KEYS, or -1 to leave box i out. Boxes with equal keys come in any order.

shared int sorted[SORTED_BOXES];

// Where the boxes of each run of keys begin in `sorted`, and last where they all end.
shared int run_begins[SORT_RUNS + 1];

// The odd pitch spreads the keys of a run, and the runs, over the banks.
shared int key_counts[SORT_RUNS * (RUN_KEYS + 1)], run_counts[SORT_RUNS];

int counter_of(int key) {
    return key + key / RUN_KEYS;
}

// Leaves in `key_counts` how many boxes of its run come before each key.
void count_before(int local) {
    if (local < SORT_RUNS) {
        int before = 0;
        for (int key = 0; key < RUN_KEYS; key++) {
            int count = key_counts[local * (RUN_KEYS + 1) + key];
            key_counts[local * (RUN_KEYS + 1) + key] = before;
            before += count;
        }
        run_counts[local] = before;
    }
    barrier();
    if (local <= SORT_RUNS) {
        int before = 0;
        for (int run = 0; run < SORT_RUNS; run++) {
            before += run < local ? run_counts[run] : 0;
        }
        run_begins[local] = before;
    }
    barrier();
}

// The whole group must call this, and has more than SORT_RUNS invocations.
void sort_boxes(int count) {
    const int EACH = (SORTED_BOXES + GROUP - 1) / GROUP;
    int local = int(gl_LocalInvocationID.x), keys[EACH], places[EACH];
    for (int i = 0; i < EACH; i++) {
        keys[i] = local + i * GROUP < count ? sort_key(local + i * GROUP) : -1;
    }
    for (int i = local; i < SORT_RUNS * (RUN_KEYS + 1); i += GROUP) {
        key_counts[i] = 0;
    }
    barrier();
    for (int i = 0; i < EACH; i++) {
        if (keys[i] >= 0) {
            places[i] = atomicAdd(key_counts[counter_of(keys[i])], 1);
        }
    }
    barrier();
    count_before(local);
    for (int i = 0; i < EACH; i++) {
        if (keys[i] >= 0) {
            int run = keys[i] / RUN_KEYS;
            sorted[run_begins[run] + key_counts[counter_of(keys[i])] + places[i]] = local + i * GROUP;
        }
    }
    barrier();
}
