/* What this family's shaders and the host agree on. C and GLSL both include this file. */
#ifndef VKP_SHADERS_SELECTION_INTERFACE_H
#define VKP_SHADERS_SELECTION_INTERFACE_H

/* SLOT_IN holds the scores or the boxes. */
#define SLOT_SCRATCH 1
#define SLOT_TAGS 2 /* The classes, the batch indices, or the maxima that tell peaks. */
#define SLOT_COUNT 3
#define SLOT_FIRST_RESULT 3

/* What the tags are to the pass that ranks. */
#define TAGS_NONE 0
#define TAGS_CLASSES 1
#define TAGS_IMAGES 2
#define TAGS_MAXIMA 3

/* A radix selection counts keys by digits of this many bits: three of the score, then three of the position. */
#define DIGIT_BITS 11
#define DIGIT_VALUES (1 << DIGIT_BITS)
#define KEY_DIGITS 6

/* What a pass of the ranking shader does. The first two find a cut for the third, below which no candidate matters. */
#define TASK_CLEARS_TALLIES 0
#define TASK_TALLIES 1
#define TASK_RANKS 2
#define TASK_PLACES 3                  /* Groups share a short list, and find the places of a few keys each. */
#define TALLY_WORDS (DIGIT_VALUES + 1) /* The counts of the first digit's values, then the class that they are of. */

#define PAIR_TILE 64   /* The side of a group's tile of pairs. */
#define QUAD_BITS 128  /* Candidates in four words of a set. */
#define MOST_ROUNDS 12 /* A block that has not settled after so many is taken in order. */

#endif
