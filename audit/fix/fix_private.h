/* The steps from the judge's changes to new files. fix.c takes them in order. */
#pragma once

#include "audit/edits.h"
#include "audit/fix.h"
#include "audit/literals.h"

/* ---- A file on its way to being repaired (draft.c) ---- */

/* Why a rule of the original is changed. */
typedef struct {
    unsigned first_line, last_line;
    const Finding *finding; /* of the first report */
    char *text;
} DraftReason;

typedef struct {
    unsigned mended, added, removed;
} RepairCounts;

typedef struct {
    const RuleFile *original; /* borrowed; of rules in literals, their host */
    bool is_host;
    char *target;       /* the file that the original's path leads to, as an absolute path */
    RuleFile *file;     /* as it would read now; NULL until it is edited. The Fix owns it */
    GArray *edits;      /* Edit: to its latest text, and not yet made; may be NULL */
    GArray *origins;    /* unsigned, by line of `file`: its line in the original, or 0 */
    GArray *reasons;    /* DraftReason, by line */
    RepairCounts tally; /* of rules */

    bool is_foreign;   /* it is of a project that the user did not name, and is never edited */
    unsigned withheld; /* rules that would be changed otherwise */
} Draft;

/* A file of the first report. A source file is one for each tool, and these share a draft. */
typedef struct {
    Draft *draft;
    const RuleFile *file; /* as the draft would read now */
} DraftedFile;

/* `named` holds the paths that the user gave, and is NULL-terminated. */
Draft *draft_new(const RuleFile *original, char *const *named);
void draft_free(Draft *draft);

/* Makes the draft's edits, and returns its new file. */
RuleFile *draft_edit(Draft *draft);

/* For a rule of the original that is changed. */
void draft_add_reason(Draft *draft, const Result *result);

/* Of the rule on this line of the original; NULL if that is not changed. */
const DraftReason *draft_reason_at(const Draft *draft, unsigned line);

/* Of a rule of the draft's latest text. */
bool draft_has_changed(const Draft *draft, const Rule *rule);

/* Each takes edited drafts (Draft *). */
void drafts_write_patch(const GPtrArray *drafts, bool color, FILE *out);
bool drafts_save(const GPtrArray *drafts, GError **error);

/* ---- Which rules are changed (choice.c) ---- */

/* What --fix-only names. */
typedef struct {
    bool takes_all;
    CheckSet checks;
    GHashTable *rules; /* const Rule *, of the original files. The caller frees it */
} Choice;

/* `only` may be NULL. Fails if an entry is neither a check nor a rule's place. */
bool choice_read(Choice *choice, char *const *only, const Report *report, GError **error);

/*
 * Later passes only follow up the rules that the first has changed, so that no rule is treated
 * otherwise than the report said.
 */
bool choice_takes(const Choice *choice, const Draft *draft, const Result *result,
                  bool is_first_pass);

/* ---- From changes to edits (plan.c, removal.c, additions.c) ---- */

/* Does --fix make the rule's change, with or without --unsafe-fixes? */
bool change_is_allowed(const Result *result, bool unsafe);

/*
 * The settled edits for a file; NULL if there are none. `results` and `is_chosen` have an entry for
 * each of its rules. Adds to `tally`. What cannot be done at once is left for the audit of the
 * edited text.
 */
GArray *plan_edits(const RuleFile *file, Result *const *results, const bool *is_chosen, bool unsafe,
                   RepairCounts *tally);

typedef enum {
    RULE_STAYS,
    RULE_REMOVED,
    RULE_MERGED, /* into one that stays; its comment goes if it is over nothing, or a repeat */
} Removal;

/* Adds the edits that take out rules, with their own comments. There is an entry for each rule. */
void remove_rules(const RuleFile *file, const Removal *removals, GArray **edits);

/*
 * --add-rules: gives each tool's new rules to the draft of one of `files` (DraftedFile), of which
 * `report` is the audit. Fails if no file can take them, or the logs do not tell which should.
 */
bool add_new_rules(const Report *report, const GArray *files, GError **error);
