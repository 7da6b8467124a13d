/* From the FILE and DIR arguments to the rule files under audit. */
#pragma once

#include "options.h"

/* RuleFile *, at least one. Says on standard error which files a search chose. */
GPtrArray *inputs_load(const Options *options, GError **error);

/* Writes a line to standard error, in which users' text stays text. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
