#version 450
// Stands for a caller's own work: copies words between buffers, and checks nothing.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source {
    uint source[];
};
layout(binding = 1) writeonly buffer Destination {
    uint destination[];
};
layout(push_constant) uniform Range {
    uint from, to, words;
};

void main() {
    uint word = gl_GlobalInvocationID.x;
    if (word < words) {
        destination[to + word] = source[from + word];
    }
}
