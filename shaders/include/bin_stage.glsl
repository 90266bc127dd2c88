// Outputs on their way to a tensor with its channels first, where a box's chunk of channels is one run.

const int BINS = BINS_Y * BINS_X, CHUNK_CHANNELS = CHUNK_ITEMS * LANES;

shared uint stage[STAGE_PITCH != 0 ? STAGED_BOXES * CHUNK_CHANNELS * STAGE_PITCH : 1];

// Stores `results`, or stages them. They are channels `own` and up of the chunk, for box `slot` of those at hand.
void deliver(int slot, int row, int first_channel, int own, int bin) {
    ivec4 cell = ivec4(first_channel + own, 0, uint(bin) / uint(BINS_X), uint(bin) % uint(BINS_X));
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        if (STAGE_PITCH != 0) {
            stage[(slot * CHUNK_CHANNELS + own + lane) * STAGE_PITCH + bin] = results[lane];
        } else if (OUT_SIZE[C] % LANES == 0 || cell[C] + lane < OUT_SIZE[C]) {
            store_from(row, cell + ivec4(lane, 0, 0, 0), lane);
        }
    }
}

uint staged_result(int slot, int i) {
    return stage[slot * CHUNK_CHANNELS * STAGE_PITCH + i + int(uint(i) / uint(BINS)) * (STAGE_PITCH - BINS)];
}

// Stores boxes [first, first + count) of the group. The includer defines row_of(box), which is -1 for a box to skip.
void drain_stage(int first, int count, int first_channel) {
    int per_store = piece_elements(OUT_WORDS, OUT_TYPE), per_word = elements_per_word(OUT_TYPE);
    int stores = divide_up(CHUNK_CHANNELS * BINS, per_store);
    for (uint item = gl_LocalInvocationID.x; item < uint(count * stores); item += uint(GROUP)) {
        uint slot = item;
        int i = take_digit(slot, stores) * per_store, row = row_of(first + int(slot));
        if (row < 0 || (OUT_SIZE[C] % CHUNK_CHANNELS != 0 && i >= (OUT_SIZE[C] - first_channel) * BINS)) {
            continue;
        }
        uint address = address_of(SLOT_OUT, row, ivec4(first_channel, 0, 0, 0)) + uint(i * type_bytes(OUT_TYPE));
        uvec4 piece = uvec4(0u);
        [[unroll]] for (int word = 0; word < OUT_WORDS; word++) {
            uvec4 parts = uvec4(0u);
            [[unroll]] for (int k = 0; k < per_word; k++) {
                parts[k] = staged_result(int(slot), i + word * per_word + k);
            }
            piece[word] = pack_results(parts);
        }
        if (OUT_WORDS == 0) {
            out_store(address, result_element(staged_result(int(slot), i)), OUT_TYPE);
        } else {
            out_store_piece(address, OUT_WORDS, piece);
        }
    }
}
