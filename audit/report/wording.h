/* Facts as the words that all formats share. The caller frees each text and each array. */
#pragma once

#include "audit/report.h"
#include "audit/words.h"

/* ---- Reasons (sentences.c) ---- */

/* One of the finding's reasons; NULL for REASON_NONE. */
char *reason_text(const Finding *finding, const Reason *reason);
char *finding_message(const Finding *finding);

/* char * */
GPtrArray *finding_notes(const Finding *finding);

/* Where the sources have a name, and under which condition. */
char *source_place_text(const SourceAnswer *source);

/* "name in object", or what a runtime frame is; and a list of the first `most` such hits. */
char *hit_description(const Hit *hit, HitKind kind);
char *group_description(const HitGroup *group, unsigned most);

/* ---- What the witnesses saw of a rule (evidence.c) ---- */

/* char *: what matched and where, or what was searched. */
GPtrArray *rule_evidence(const Report *report, const Facts *facts);

/* char *: a few, such as "orte_init in libopen-rte.so.40". */
GPtrArray *rule_matches(const Facts *facts);

/* char *, borrowed: the paths of the logs that credit the rule. */
GPtrArray *rule_used_in(const Facts *facts);

/* Do the logs tell how often the rule was used? */
static inline bool has_uses(const Facts *facts)
{
    return facts->logs.uses > 0 || facts->logs.is_listed;
}

/* ---- Logged reports (logged.c). Each text is printable. ---- */

/* "definitely lost in grow (pool.c:7) of libpool.so". */
char *report_in_words(const LoggedReport *report);

/* "grow (pool.c:7)". */
char *frame_in_words(const LogFrame *frame);

/* Whose code it is, the first report in words, and "3 reports, 120 bytes". */
char *share_in_words(const CauseShare *share);

/* "run.log:12". */
char *report_place(const LoggedReport *report);

/* Several lines: its stack; and the rule beside that, with what differs marked. */
char *report_stack(const LoggedReport *report);
char *miss_side_by_side(const NearMiss *miss);

/* That, for a near miss; NULL for any other finding. */
char *finding_table(const Finding *finding);

/* ---- Lines of a rule file (excerpt.c) ---- */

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

/* Span: each line of the rule, without its line ending. */
GArray *rule_lines(const Rule *rule);

/* ---- Totals (tally.c) ---- */

typedef struct {
    unsigned rules, verdicts[VERDICT_COUNT], actions[ACTION_COUNT];
    unsigned too_broad;               /* rules */
    unsigned want_binaries;           /* rules to review for that alone */
    unsigned levels[LEVEL_ERROR + 1]; /* findings that are not accepted */
    unsigned waived, in_baseline;     /* findings */
    unsigned outside; /* errors and warnings that are not accepted, and belong to no rule */
    unsigned causes;  /* of logged reports, that are not accepted */
} Tally;

/* In the order in which people read them. */
extern const Verdict verdicts_as_shown[VERDICT_COUNT];
extern const Action actions_as_shown[ACTION_COUNT];

extern const char *const verdict_meanings[VERDICT_COUNT];

/* From each RuleFile that has rules to its Results. */
GHashTable *results_by_file(const Report *report);

/* `results` may be NULL. */
Tally tally_results(const GPtrArray *results);
Tally tally_report(const Report *report);

bool object_is_stripped(const Object *object);

/* "32 rules: 20 live, 12 stale"; "repair 9, review 3, keep 20"; "read 5 objects". */
char *rules_sentence(const Tally *tally);
char *actions_sentence(const Tally *tally);
char *scope_sentence(const Scope *scope);

/* ---- What to do about one rule (actions.c) ---- */

/* What would settle a rule that is to be reviewed; NULL for any other. */
char *review_step(const Result *result);

/* The finding's help, or else that of its rule. May be NULL. */
char *listed_help(Listed listed);
