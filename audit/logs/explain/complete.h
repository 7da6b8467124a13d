/* The steps of logs_complete() that find the causes, in their order. */
#pragma once

#include "../read/frames.h"

/* Says which frames of leaks return a pointer, and so may pass the block to their callers. */
void find_returned_blocks(Logs *logs);

/* By report: the position of its site, or its depth if it has none. The caller frees. */
unsigned *find_sites(Logs *logs);

/* Says which of these LogFrames a pattern with wildcards could confuse with other code. */
void find_namesakes(Logs *logs, const GPtrArray *frames);

void find_causes(Logs *logs, const unsigned *sites);
