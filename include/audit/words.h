/* Short lists are written as one string of words, which reads well in a table. */
#pragma once

#include <stdbool.h>

/* Is `word` one of the space-separated `words`? */
bool words_hold(const char *words, const char *word);
