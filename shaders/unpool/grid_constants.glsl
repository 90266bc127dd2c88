// The generic passes.
#include "constants/unpool.h"

OPTION4(WHOLE_GRID); // The groups that cover any of the generic passes.
