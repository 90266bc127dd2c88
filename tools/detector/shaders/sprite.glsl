// One draw: a square, and the shape inside it. `sprite` in renderer.c has the same layout.
layout(push_constant) uniform Sprite {
    vec3 colour;
    float angle;
    vec2 frame;   // pixels
    vec2 centre;  // pixels
    float radius; // pixels
    float corners;
    float waist;
    float rounding;
    float hole;
}
sprite;
