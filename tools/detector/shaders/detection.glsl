// detection.h describes these, and has the same layout.
const int LANDMARKS = 5;

struct Detection {
    vec4 box;
    uint kind;
    float confidence;
    vec2 landmarks[LANDMARKS];
    vec4 next;
};

struct ListHeader {
    uint count;
    uint earlier_counts[3];
    uint crop_groups[3];
    uint item_groups[3];
    uint overflows;
};

// A row of an ROI operator's boxes, in pixels.
struct Roi {
    float image, left, top, right, bottom;
};
