#version 450
// Every invocation stores to one shared word.

layout(local_size_x = 64) in;
layout(binding = 1) writeonly buffer Destination {
    uint destination[];
};

shared uint word;

void main() {
    word = 1u;
    barrier();
    destination[gl_LocalInvocationID.x] = word;
}
