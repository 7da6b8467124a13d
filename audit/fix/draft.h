/* A rule file on its way to being repaired, which remembers where each of its lines came from. */
#pragma once

#include "plan.h"

#include <stdio.h>

typedef struct {
    const RuleFile *original; /* borrowed */
    char *target;             /* the file that the original's path leads to, as an absolute path */
    RuleFile *file;           /* as it would read now; NULL until it is edited */
    GArray *origins;          /* unsigned, by line of `file`: its line in the original, or 0 */
    RepairCounts tally;
} Draft;

Draft *draft_new(const RuleFile *original);
void draft_free(Draft *draft);

/* `edits` are settled, and point into the draft's latest text. Returns the file that they made. */
RuleFile *draft_edit(Draft *draft, const GArray *edits);

/* The offset past the newline of the line that holds offset `at`, or else `length`. */
size_t line_end(const char *text, size_t length, size_t at);

/* A patch for `drafts` (Draft *), which are all edited. */
void drafts_write_patch(const GPtrArray *drafts, bool color, FILE *out);

/* Replaces the files of `drafts` (Draft *), which are all edited. */
bool drafts_save(const GPtrArray *drafts, GError **error);
