/* Random trials. A trial's number decides all of it, so the number is enough to run it again. */
#ifndef VKP_SUPPORT_DRAW_H
#define VKP_SUPPORT_DRAW_H

#include "support/trial.h"

/* The number of combinations of an operator, a type and a layout. That many consecutive trials have each of them. */
int vkp_draw_kinds(void);

/* A trial without memory. `number` is not 0. */
vkp_trial vkp_draw_trial(uint64_t number);

/* The source of a test's trial numbers, which depends on the environment's seed and on `purpose`. */
vkp_rng vkp_draw_numbers(const char *purpose);
uint64_t vkp_draw_number(vkp_rng *numbers);

/* This many trials of one kind state each of its options. */
#define TRIALS_OF_A_KIND 300

#endif
