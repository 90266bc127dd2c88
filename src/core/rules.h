/* The rules that a stage chooses from. C and GLSL both include this file, so it holds only macros. */
#ifndef VKP_CORE_RULES_H
#define VKP_CORE_RULES_H

/* Reductions. */
#define REDUCE_MAX 0
#define REDUCE_SUM 1
#define REDUCE_POWER 2    /* The sum of x^exponent; the finish takes the root. */
#define REDUCE_WEIGHTED 3 /* The sum of weight[tap y] * weight[tap x] * x, or a linear resampling. */

/* How a maximum starts, and what it does with NaN. Cells are visited in row-major order, the first of equals wins, and
 * -0 equals +0. Without a winner the value is the start and the index is -1. */
#define MAX_NAN_WINS 0    /* Any cell beats the start; the last NaN beats everything. */
#define MAX_ABOVE_START 1 /* Only a cell greater than the start can win; NaN never does. */
#define MAX_FROM_START 2  /* The same, but a cell equal to the start can win too. */
#define MAX_FIRST_CELL 3  /* The first cell starts, and greater ones replace it: NaN stays only if it is first. */

/* How an axis of I cells is resampled to O outputs. Operations are in f32, and s = I / O. */
#define RESAMPLE_NONE 0
#define RESAMPLE_NEAREST 1 /* Output o copies cell floor(o*s). */
#define RESAMPLE_LINEAR 2  /* It mixes the two cells around max(fma(o + 0.5, s, -0.5), 0). */
#define RESAMPLE_CORNERS 3 /* It mixes those around o*s, where s = (I - 1) / (O - 1), or 0 for one output. */

/* What a sum is divided by. */
#define DIVIDE_BY_FIXED 0  /* `fixed_divisor`. */
#define DIVIDE_BY_CELLS 1  /* The taps, or samples, that land on the input. */
#define DIVIDE_BY_PADDED 2 /* The taps that land on the input or its pads; all samples of an ROI bin. */

/* How an integer quotient is rounded. */
#define ROUND_HALF_AWAY 0
#define ROUND_HALF_EVEN 1
#define ROUND_TOWARD_ZERO 2
/* The rest are for quantised bytes, and go through f32: each operation is rounded, and the result is saturated. n is
 * the divisor, s the sum of the cells less the input's zero point, z the output's zero point, and rint takes halves to
 * even. */
#define ROUND_F32_WITH_ZERO 3   /* rint(s * (1 / n) + z) */
#define ROUND_F32_BEFORE_ZERO 4 /* rint(s * (input scale / (output scale * n))) + z */
#define ROUND_F32_BY_AXIS 5     /* rint(sum of the raw cells * (((1 / depth) / height) / width)) */
/* rint((t / n) / output scale + z), where t is the f32 sum of the dequantised cells, in row-major order. */
#define ROUND_F32_IN_ORDER 6

/* What an index counts. */
#define INDEX_IN_PLANE 0               /* (z*H + y)*W + x */
#define INDEX_IN_TENSOR 1              /* (n*C + c)*volume + (z*H + y)*W + x */
#define INDEX_IN_TENSOR_COLUMN_MAJOR 2 /* (n*C + c)*volume + (x*H + y)*D + z */

/* From a box to its bins. Each formula is for x, with scale s, P bins, bin j and a map of W cells. Every operation is
 * one f32 operation, unfused, and `round` takes halves away from zero. Edges are then clamped to [0, W - edge_inset].
 */

/* a = round(x1*s); bin = max(round(x2*s) - a + end_extra, 1) / P; [a + floor(j*bin), a + ceil((j + 1)*bin)) */
#define BOX_CELLS_ROUNDED_CORNERS 0
/* a = round(x1*s); w = max(round((x2 - x1)*s), 1); [a + floor((j / P)*w), a + floor(((j + 1) / P)*w)) */
#define BOX_CELLS_ROUNDED_LENGTH 1
/* a = round(x1*s); bin = max(round(x2*s) - a + 1, 1) / P; [floor(bin*j + a), ceil(bin*(j + 1) + a)) */
#define BOX_CELLS_ABSOLUTE_EDGES 2
/* a = round(x1*s); w = max(round(x2*s) - a, 0) + 1; in integers, [a + floor(j*w / P), a + ceil((j + 1)*w / P)) */
#define BOX_CELLS_INTEGER_EDGES 3
/* a = round(x1)*s; bin = max((round(x2) + 1)*s - a, 0.1) / P; [floor(a + j*bin), ceil(a + (j + 1)*bin)) */
#define BOX_CELLS_ROUNDED_PIXELS 4

/* The rest place g samples in a bin; g is `samples`, or ceil(bin) if that is 0. */

/* a = x1*s - pixel_offset; bin = ((x2*s - pixel_offset) - a, at least 1 if `at_least_one_cell`) / P;
 * sample t is at (a + j*bin) + ((t + 0.5)*bin) / g, and lands if it is in [-1, W]. */
#define BOX_SAMPLES_CENTRED 5
/* Rows are centre, size and degrees: the centred samples of [-w/2, w/2], turned and moved to centre*s - pixel_offset.
 */
#define BOX_SAMPLES_ROTATED 6
/* a = x1*s; bin = max(x2*s - a, 1) / P; d = bin / g; sample t is at ((bin*j + a) + d / 2) + d*t, and always lands. */
#define BOX_SAMPLES_STEPPED 7
/* Corners are fractions of W - 1; one sample a bin, the first and last on the corners; it lands in [0, W - 1]. */
#define BOX_SAMPLES_CORNER_TO_CORNER 8
/* Corners times s are fractions of W - 1; the box is cut in g parts, and each gives one sample to every bin. */
#define BOX_SAMPLES_SUB_BOXES 9
/* Bins as for rounded pixels, half a cell earlier and moved by learnt offsets; samples start at the bin's corner, and
 * land in [-0.5, W - 0.5]. */
#define BOX_SAMPLES_SHIFTED 10

/* Which input channel output channel d reads in bin (i, j). */
#define CHANNEL_SAME 0
#define CHANNEL_BY_BIN 1    /* (d*GH + min(i, GH - 1))*GW + min(j, GW - 1), for `channel_grid` GH, GW */
#define CHANNEL_BY_SAMPLE 2 /* (ty*gx + tx)*D + d for sample (ty, tx), with D output channels */

/* Which scores are candidates for selection, and what their classes are. */
#define CLASSES_NONE 0
#define CLASSES_GIVEN 1 /* A tensor holds them. */
#define CLASSES_EVERY 2 /* A row has a score for each class. */
#define CLASSES_BEST 3  /* The same, but only the first by rank is a candidate. */

/* From the columns of a box that may be suppressed to its corners. */
#define CORNERS_XY 0          /* x1, y1, x2, y2 */
#define CORNERS_YX_ANY_ENDS 1 /* y1, x1, y2, x2; the ends of an axis swap if the first is greater. */
#define CORNERS_AROUND 2      /* cx, cy, w, h; x1 = cx - w / 2 and x2 = cx + w / 2. */

/* What the intersection of two boxes is divided by. */
#define OVERLAP_OF_UNION 0   /* (a.area + b.area) - intersection */
#define OVERLAP_OF_SMALLER 1 /* min(a.area, b.area) */

/* What the index of a selected score holds. */
#define SELECTED_IN_TENSOR 0 /* Its row-major position. */
#define SELECTED_IN_IMAGE 1  /* The same within its image. */
#define SELECTED_TRIPLE 2    /* Its image, class and row. */

#endif
