/* --add-rules: which file takes a tool's new rules, and the edit that puts them at its end. */
#pragma once

#include "audit/audit.h"

/*
 * The index among the report's files of the one for `tool`. Of several it is the one that the run
 * used. Fails if there is none, or the logs do not tell.
 */
bool choose_file_for_rules(const Report *report, Tool tool, unsigned *index, GError **error);

/* `rules` ends in a newline, and is changed to the file's line endings. */
void append_rules(const RuleFile *file, GString *rules, GArray **edits);
