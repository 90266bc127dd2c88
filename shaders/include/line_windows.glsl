// Evenly spaced windows along a line in registers, at three operations a cell however long they are (van Herk; Gil and
// Werman).
//
// Hooks:
//   #define LINE_VALUE int
//   #define add_values max
//   LINE_VALUE line[8], pooled[4];
#ifndef LINE_WINDOWS_GLSL
#define LINE_WINDOWS_GLSL
#include "pass.glsl"

// Cut the line in runs as long as the window: any window is then the end of one run and the start of the next.
void pool_line(int outputs, int taps, int step) {
    int last_start = (outputs - 1) * step;
    LINE_VALUE part = LINE_VALUE(0);
    [[unroll]] for (int i = (last_start / taps + 1) * taps - 1; i >= 0; i--) {
        part = i % taps == taps - 1 ? line[i] : add_values(line[i], part);
        if (i % step == 0 && i <= last_start) {
            pooled[i / step] = part;
        }
    }
    [[unroll]] for (int i = taps; i < last_start + taps; i++) {
        int start = i - taps + 1;
        part = i % taps == 0 ? line[i] : add_values(part, line[i]);
        if (start % step == 0 && start % taps != 0) {
            pooled[start / step] = add_values(pooled[start / step], part);
        }
    }
}

#endif
