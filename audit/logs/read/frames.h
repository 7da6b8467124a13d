/* Completes the frames that were read, from the scope. The steps are in their order. */
#pragma once

#include "../store.h"

/* Gives frames their symbols and objects. */
void find_frame_symbols(Logs *logs);

/* Says whose code each frame is, and what each report fails to show. */
void find_origins(Logs *logs);
void find_stack_gaps(Logs *logs);

/* ---- Questions that those steps settle ---- */

/* Does Valgrind's log show it demangled, and so not as a rule sees it? */
bool frame_is_demangled(const LogFrame *frame);

/* Does the frame's address lie in this function, as far as the offset in a page tells? */
bool frame_fits_symbol(const LogFrame *frame, const Symbol *symbol);
