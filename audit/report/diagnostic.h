/* Findings as a compiler would print them. */
#pragma once

#include "output.h"
#include "wording.h"

/* "  44 | text", without a newline. Returns the width of the text. */
unsigned diagnostic_put_line(const Terminal *terminal, const RuleFile *file, Span span);

/* The regression that is shown as one with this finding, which is behind it; else NULL. */
const Finding *regression_of(Listed listed);

/* Is it such a regression, and so not shown by itself? */
bool is_shown_with_another(Listed listed);

/* The finding's level, or that of its regression if that is higher. */
Level listed_level(Listed listed);

/* The one line that gives place, level, message and check. */
void diagnostic_put_headline(const Terminal *terminal, Listed listed);

/* "repair:" for what --fix would write, "rule:" for a new one, and else "candidate:". */
void diagnostic_put_suggestion(const Terminal *terminal, const Finding *finding, const char *text);

/* The notes, the suggestion if it is wanted, and the help. */
void diagnostic_put_advice(const Terminal *terminal, Listed listed, bool with_suggestion);

/* The headline, the source with a caret, and the advice. */
void diagnostic_put(const Terminal *terminal, Listed listed);

/* The message and all the advice, as printable lines for a CI system. The caller frees. */
char *diagnostic_in_full(Listed listed);

/* "file:line: verdict: name (action)". */
void diagnostic_put_verdict(const Terminal *terminal, const Result *result);
