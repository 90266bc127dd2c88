// One case of test_specialize.c for each MODE.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int MODE = 0;

layout(binding = 0) buffer Numbers {
    int numbers[];
};

ivec4 size = MODE == 0 ? ivec4(1, 2, 3, gl_WorkGroupSize.x) : ivec4(numbers[1]);

int scaled(int axis) {
    if (axis < 3) {
        return 0;
    }
    return 101 * size[axis];
}

int total(int axes) {
    int sum = 0;
    [[unroll]] for (int axis = 0; axis < axes; axis++) {
        sum += scaled(axis);
    }
    return sum;
}

void main() {
    if (MODE == 1) {
        float three = 3.0;
        precise float product = three * 0.1;
        numbers[0] = floatBitsToInt(product);
    } else if (MODE == 3) {
        switch (numbers[1]) {
        case 1:
            numbers[0] = 2;
        }
    } else if (MODE == 4) {
        numbers[0] = numbers[1] > 0 ? scaled(3) : 7;
    } else if (MODE == 5) {
        if (numbers[0] > 0) {
            numbers[1] = 1;
        } else {
            numbers[2] = 2;
        }
    } else if (MODE == 6) {
        int sum = numbers[0] * numbers[0];
        barrier();
        numbers[numbers[0]] = sum;
        numbers[2] = numbers[0];
    } else if (MODE == 7) {
        int n = numbers[1];
        numbers[0] = int((n > 0 && n + scaled(3) < 9) || n - scaled(3) > 9);
    } else {
        numbers[0] = total(MODE == 0 ? 4 : numbers[2]);
    }
}
