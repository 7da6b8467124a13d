/* What a compiler does to a text before it reads words. */
#pragma once

#include "audit/source_text.h"

/*
 * Spells the text as the compiler takes it, with each line where it was: a word that goes on in the
 * next line is made whole, a traditional preprocessor's empty comment becomes ##, and Fortran's
 * code is in lower case, as its symbols are. Doing it twice changes nothing more.
 */
void source_apply_early_phases(const SourceText *source);

/*
 * In Fortran's fixed form a mark in the sixth column continues the last line, perhaps in the middle
 * of a word. Joins all words that could be cut so, and says whether there were any. That is a
 * second reading and no better one, since blanks mean nothing there.
 */
bool fortran_join_fixed_form(char *text);
