// In pixels. `quad_draw` in quad.c pushes these.
layout(push_constant) uniform Quad {
    vec2 first_corner;
    vec2 last_corner;
    vec2 frame;
};
