/* The line that shows a long scan to be alive. There is one, since there is one terminal. */
#pragma once

#include <stdio.h>

/* Without this call, or if the stream is no terminal, nothing is shown. */
void progress_begin(FILE *stream);

/* "reading WHAT: 3 of 7", once a second has passed. Safe from any thread. */
void progress_show(const char *what, unsigned done, unsigned total);

/* Call this before anything else is written. */
void progress_erase(void);
