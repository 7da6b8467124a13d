/* A JSON report of another run, for --since and --with. */
#pragma once

#include "audit/findings.h"
#include "audit/json_file.h"

typedef struct {
    char *path;
    json_t *root;
    GHashTable *rules; /* an identity to a rule's entry */
} StoredReport;

StoredReport *stored_report_load(const char *path, GError **error);
void stored_report_free(StoredReport *stored);

/* The entry of the rule that means the same, in whichever file; NULL if there is none. */
const json_t *stored_rule(const StoredReport *stored, const Result *result);

Verdict stored_verdict(const json_t *entry);
bool stored_has_finding(const json_t *entry, const Check *check);

/* Adds a note of what the entry matched, if it says. */
void note_stored_matches(Finding *finding, const char *lead, const json_t *entry);

/* --with: `others` holds StoredReport *. */
void weigh_other_platforms(const GPtrArray *others, Result *result);

/* --since, in two steps: before the other evidence has its say, and after. */
void confirm_gone(const StoredReport *earlier, Result *result);
void compare_with_earlier(const StoredReport *earlier, Result *result);

/*
 * Puts one finding of `check` in the place of those that condemn the rule, and keeps their messages
 * as notes. NULL if there are none.
 */
Finding *overrule(Result *result, const Check *check, const char *message);
