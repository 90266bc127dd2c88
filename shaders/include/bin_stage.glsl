// A box's outputs on their way to a tensor with its channels first, where a chunk of channels is one run.

shared uint stage[STAGE_PITCH != 0 ? CHUNK_CHANNELS * STAGE_PITCH : 1];

// `results` are channels `own` and up of the chunk.
void stage_results(int own, int bin) {
    [[unroll]] for (int lane = 0; lane < LANES; lane++) {
        stage[(own + lane) * STAGE_PITCH + bin] = results[lane];
    }
}

uint staged_result(int i) {
    return stage[i + int(uint(i) / uint(BINS)) * (STAGE_PITCH - BINS)];
}

void drain_stage(int row, int first_channel) {
    uint address = address_of(SLOT_OUT, row, ivec4(first_channel, 0, 0, 0));
    int per_store = piece_elements(OUT_WORDS, OUT_TYPE), per_word = elements_per_word(OUT_TYPE);
    int channels =
        OUT_SIZE[C] % CHUNK_CHANNELS == 0 ? CHUNK_CHANNELS : min(CHUNK_CHANNELS, OUT_SIZE[C] - first_channel);
    for (int first = 0; first < CHUNK_CHANNELS * BINS; first += GROUP * per_store) {
        int i = first + int(gl_LocalInvocationID.x) * per_store;
        uint at = address + uint(i * type_bytes(OUT_TYPE));
        if (i >= channels * BINS) {
            continue;
        }
        uvec4 piece = uvec4(0u);
        [[unroll]] for (int word = 0; word < OUT_WORDS; word++) {
            uvec4 parts = uvec4(0u);
            [[unroll]] for (int k = 0; k < per_word; k++) {
                parts[k] = staged_result(i + word * per_word + k);
            }
            piece[word] = pack_results(parts);
        }
        if (OUT_WORDS == 0) {
            out_store(at, result_element(staged_result(i)), OUT_TYPE);
        } else {
            out_store_piece(at, OUT_WORDS, piece);
        }
    }
}
