// Control flow that the kernels may come to use. Each invocation writes one number, which depends on every path taken.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 64) in;

layout(binding = 1) writeonly buffer Results {
    uint results[];
};

uint trail = 1u;

bool step_on(uint mark) {
    trail = trail * 31u + mark;
    return trail % 3u == 0u;
}

uvec2 return_from_nested_loops(uint n) {
    for (uint i = 0u; i < n % 7u; i++) {
        for (uint j = 0u; j < 4u; j++) {
            if (step_on(j) && i > j) {
                return uvec2(i, j);
            }
        }
        step_on(50u);
    }
    return uvec2(9u, n);
}

void return_on_some_paths(uint n, inout uint sum) {
    if ((n & 1u) != 0u) {
        if (step_on(n) || n % 5u == 0u) {
            return;
        }
        sum += 3u;
    } else if (n % 6u == 0u) {
        sum *= 2u;
    } else {
        return;
    }
    [[unroll]] for (uint i = 0u; i < 3u; i++) {
        if ((n >> i & 6u) == 2u) {
            return;
        }
        sum += 100u / (n % 4u + 1u);
    }
}

uint break_and_continue(uint n) {
    uint sum = 0u, late = 5u;
    [[unroll]] for (uint i = 0u; i < 6u; i++) {
        sum += late;
        if (step_on(i)) {
            continue;
        }
        if (i == n % 8u) {
            break;
        }
        late = sum ^ i;
    }
    return sum;
}

uint test_becomes_unknown(uint n) {
    uint end = 3u, sum = 0u;
    [[unroll]] for (uint i = 0u; i < end; i++) {
        return_on_some_paths(n + i, sum);
        end = i == 1u ? n % 5u : end;
    }
    return sum;
}

uint pick_at_run_time(uint n) {
    uvec4 vector = uvec4(1u, 2u, 3u, 4u);
    uint array[3] = uint[3](5u, 6u, 7u), before = array[1];
    vector[n % 4u] += 10u;
    for (uint i = 0u; i < n % 4u; i++) {
        before += array[1];
        array[i] = n;
    }
    return vector[n / 4u % 4u] + vector.y + before + (n > 9u ? array[1] : array[2]);
}

void main() {
    uint n = gl_GlobalInvocationID.x;
    uvec2 found = return_from_nested_loops(n);
    step_on(found.x * 16u + found.y);
    step_on(break_and_continue(n));
    step_on(test_becomes_unknown(n));
    step_on(pick_at_run_time(n));
    results[n] = trail;
}
