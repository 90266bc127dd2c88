#version 450
// The second stage: names the object in each crop, and tightens its box. A workgroup takes a crop, a row each.
#extension GL_GOOGLE_include_directive : require
#include "grid.glsl"

layout(local_size_x = CROP_SIZE) in;
layout(binding = 0) readonly buffer Proposals {
    uint count;
    layout(offset = BOXES_OFFSET) Roi proposals[];
};
layout(binding = 1) readonly buffer Crops {
    vec4 crops[][CROP_SIZE][CROP_SIZE];
};
layout(binding = 2) writeonly buffer Detections {
    ListHeader found;
    Detection detections[];
};

// None of these changes when an object turns, moves or grows.
struct Features {
    vec3 hue;
    vec4 shape; // the strength of threefold, fourfold and fivefold symmetry, and how hollow the object is
};

// The model: the features of each kind's exact outline, in the order of KIND_*. A ball and a crate share a hue.
const Features PROTOTYPES[KIND_COUNT] = {
    {vec3(1.00, 0.48, 0.00), vec4(0.00, 0.00, 0.00, 0.00)}, {vec3(1.00, 0.48, 0.00), vec4(0.00, 0.41, 0.00, 0.04)},
    {vec3(0.00, 0.78, 1.00), vec4(0.00, 0.00, 0.00, 0.43)}, {vec3(0.53, 1.00, 0.00), vec4(0.00, 0.00, 0.74, 0.14)},
    {vec3(1.00, 0.00, 0.47), vec4(0.61, 0.00, 0.00, 0.14)},
};
const float SPREAD = 0.3; // The distance from a prototype at which confidence has fallen to 1/e.
const float LEAST_CONFIDENCE = 0.2;
const float LEAST_COVERAGE = 0.35; // of a cell that counts for the tight box
const float TINY = 1e-12;

shared vec4 row_values[CROP_SIZE];

// Combines one value from each row, and gives every row the result.
vec4 over_rows(vec4 value, bool take_maximum) {
    barrier();
    row_values[gl_LocalInvocationIndex] = value;
    barrier();
    vec4 result = row_values[0];
    for (int y = 1; y < CROP_SIZE; y++)
        result = take_maximum ? max(result, row_values[y]) : result + row_values[y];
    return result;
}

vec2 complex_product(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

float mask[CROP_SIZE]; // of this invocation's row
vec2 cell_pixels;

// From the crop's top left corner, in pixels.
vec2 cell_centre(int x) {
    return (vec2(x, gl_LocalInvocationIndex) + 0.5) * cell_pixels;
}

// Fills `mask`, and returns the object's hue: its mean colour, stretched to span 0 to 1.
vec3 read_crop(uint crop) {
    vec3 sum = vec3(0.0);
    for (int x = 0; x < CROP_SIZE; x++) {
        vec3 colour = crops[crop][gl_LocalInvocationIndex][x].rgb;
        mask[x] = min(coverage(colour), 1.0);
        sum += mask[x] * colour;
    }
    sum = over_rows(vec4(sum, 0.0), false).rgb;
    sum -= min(sum.r, min(sum.g, sum.b));
    return sum / max(max(sum.r, sum.g), max(sum.b, TINY));
}

// With z measured from the centroid as a complex number, the sum of z^k cancels unless the shape has k-fold symmetry.
vec4 measure_shape() {
    vec3 mass = vec3(0.0);
    for (int x = 0; x < CROP_SIZE; x++)
        mass += mask[x] * vec3(cell_centre(x), 1.0);
    mass = over_rows(vec4(mass, 0.0), false).xyz + TINY;
    float area = mass.z * cell_pixels.x * cell_pixels.y;

    vec4 real = vec4(0.0), imaginary = vec4(0.0), magnitude = vec4(0.0);
    for (int x = 0; x < CROP_SIZE; x++) {
        vec2 z = (cell_centre(x) - mass.xy / mass.z) * inversesqrt(area);
        vec2 z2 = complex_product(z, z), z3 = complex_product(z2, z), z4 = complex_product(z2, z2);
        vec2 z5 = complex_product(z4, z);
        real += mask[x] * vec4(z3.x, z4.x, z5.x, 0.0);
        imaginary += mask[x] * vec4(z3.y, z4.y, z5.y, 0.0);
        magnitude += mask[x] * vec4(length(z3), length(z4), length(z5), length(z2));
    }
    real = over_rows(real, false);
    imaginary = over_rows(imaginary, false);
    magnitude = over_rows(magnitude, false) + TINY;
    const float DISC_INERTIA = 0.159155; // 1 / 2 pi, the least of any shape of area 1
    return vec4(sqrt(real * real + imaginary * imaginary).xyz / magnitude.xyz,
                1.0 - DISC_INERTIA * mass.z / magnitude.w);
}

// From the crop's top left corner, in pixels.
vec4 tight_box() {
    vec4 reach = vec4(-1e9); // left and top are negated, so that one maximum finds all four
    for (int x = 0; x < CROP_SIZE; x++)
        if (mask[x] > LEAST_COVERAGE)
            reach = max(reach, vec4(-cell_centre(x), cell_centre(x)));
    return (over_rows(reach, true) + 0.5 * cell_pixels.xyxy) * vec4(-1.0, -1.0, 1.0, 1.0);
}

Detection nearest_prototype(Features features, vec4 box) {
    Detection best;
    best.box = box;
    best.kind = KIND_COUNT;
    best.confidence = LEAST_CONFIDENCE;
    for (uint kind = 0; kind < KIND_COUNT; kind++) {
        vec3 hue = features.hue - PROTOTYPES[kind].hue;
        vec4 shape = features.shape - PROTOTYPES[kind].shape;
        float confidence = exp(-(dot(hue, hue) + dot(shape, shape)) / (SPREAD * SPREAD));
        if (confidence > best.confidence) {
            best.kind = kind;
            best.confidence = confidence;
        }
    }
    return best;
}

void main() {
    uint row = gl_WorkGroupID.x, live = count;
    if (gl_GlobalInvocationID.x == 0)
        found.count = live;
    if (row >= live)
        return;
    vec2 origin = vec2(proposals[row].left, proposals[row].top);
    cell_pixels = (vec2(proposals[row].right, proposals[row].bottom) - origin) / CROP_SIZE;

    Features features;
    // Neighbouring rows have a like heat, and so often the same kind.
    features.hue = read_crop((row + crop_shift * live / 2) % live);
    features.shape = measure_shape();
    vec4 box = origin.xyxy + tight_box();
    if (gl_LocalInvocationIndex == 0)
        detections[row] = nearest_prototype(features, box);
}
