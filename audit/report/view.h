/* What several formats show alike: the list of findings, places, source lines and totals. */
#pragma once

#include "audit/report.h"
#include "audit/words.h"

/* ---- Safe text (printable.c) ---- */

/* Appends the first character of `text` as printable() would. Returns how many bytes it took. */
size_t printable_append_character(GString *out, const char *text, size_t length);

/* As printable(), but newlines stay, and so do the tabs that indent a line. The caller frees. */
char *printable_lines(const char *text);

/* As printable_lines(), with the characters of XML and HTML escaped. */
void put_markup(FILE *out, const char *text);

/* How many columns of a terminal a printable text takes. */
unsigned printable_width(const char *text);

/* ---- Reasons as words (sentences.c). The caller frees each. ---- */

/* Where the sources have a name, and under which condition. */
char *source_place_text(const SourceAnswer *source);

/* One of the finding's reasons; NULL for REASON_NONE. */
char *reason_text(const Finding *finding, const Reason *reason);
char *finding_message(const Finding *finding);

/* char * */
GPtrArray *finding_notes(const Finding *finding);

/* ---- Facts as words (evidence.c). The caller frees each. ---- */

/* char *: what matched and where, or what was searched. */
GPtrArray *rule_evidence(const Report *report, const Facts *facts);

/* char *: a few, such as "orte_init in libopen-rte.so.40". */
GPtrArray *rule_matches(const Facts *facts);

/* Do the logs tell how often the rule was used? */
static inline bool has_uses(const Facts *facts)
{
    return facts->logs.uses > 0 || facts->logs.is_listed;
}

/* ---- Findings (listing.c) ---- */

/* "new", "waived" or "baseline". */
const char *acceptance_id(Acceptance acceptance);

/* The message, notes, help and repair as printable lines. The caller frees. */
char *finding_in_full(const Finding *finding);

/* From the top of the git checkout that holds it, as CI systems want. The caller frees. */
char *path_in_checkout(const char *path);

/*
 * A digest that stays the same when lines move. `seen`, a table of strings that it owns, keeps
 * those of one report apart. The caller frees.
 */
char *listed_fingerprint(Listed listed, const char *path, GHashTable *seen);

/* ---- GitHub's own fingerprints (line_hash.c) ---- */

/* char *, for each line of a file, as its upload action works them out; none if it cannot be read.
 */
GPtrArray *file_line_hashes(const char *path);

/* ---- Source lines (excerpt.c) ---- */

/* In characters from 1, on the finding's first line; `end` is past the last. */
typedef struct {
    unsigned start, end;
} Columns;

/* Both are 0 for a finding outside the rule files. */
Columns finding_columns(const Finding *finding);

/* One line in three printable parts, with tabs expanded and a very long part cut short. */
typedef struct {
    char *before, *marked, *after;
} Excerpt;

/* The line on which `span` starts. */
Excerpt excerpt_new(const RuleFile *file, Span span);
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

/* Span: each line of the rule, without its line ending. The caller frees. */
GArray *rule_lines(const Rule *rule);

/* ---- Totals (tally.c) ---- */

typedef struct {
    unsigned rules, verdicts[VERDICT_COUNT], actions[ACTION_COUNT];
    unsigned too_broad;               /* rules */
    unsigned levels[LEVEL_ERROR + 1]; /* findings that are not accepted */
    unsigned waived, in_baseline;     /* findings */
    unsigned want_binaries;           /* rules to review for that alone */
    unsigned outside; /* errors and warnings that are not accepted, and belong to no rule */
    unsigned causes;  /* of logged reports, that are not accepted */
} Tally;

/* The verdicts in the order in which people read them. */
extern const Verdict verdicts_as_shown[VERDICT_COUNT];

void tally_add(Tally *tally, const Result *result);
Tally tally_report(const Report *report);

typedef struct {
    unsigned objects, stripped, unreadable, missing;
} ScopeTally;

ScopeTally tally_scope(const Scope *scope);
bool object_is_stripped(const Object *object);

/* MissingLibrary *: each once, though several objects may need it. The caller frees the array. */
GPtrArray *list_missing(const Scope *scope, bool with_retired);

/* The lines of the summary. The caller frees. */
char *rules_sentence(const Tally *tally);
char *scope_sentence(const Scope *scope);

/* ---- What to do (actions.c). The caller frees each. ---- */

/* The most pressing first. */
extern const Action actions_as_shown[ACTION_COUNT];

/* What would settle a rule that is to be reviewed; NULL for any other. */
char *review_step(const Result *result);

/* "repair 9, review 3, keep 20" */
char *actions_sentence(const Tally *tally);
