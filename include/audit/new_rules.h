/* The rules that the gate has admitted for logged causes, as text for a file. */
#pragma once

#include "audit/audit.h"

/*
 * --write-rules: those for all causes of one tool. If `tool` is TOOL_NONE, the file's name or else
 * the most causes choose it. Fails rather than overwrite rules. Says what has no rule.
 */
bool new_rules_write(const Report *report, const char *path, Tool tool, GError **error);

/*
 * --add-rules: those for other people's causes, named unlike any rule of `file`, which may be NULL.
 * Adds to `*count`. The caller frees.
 */
GString *new_rules_for_others(const Report *report, Tool tool, const RuleFile *file,
                              unsigned *count);
