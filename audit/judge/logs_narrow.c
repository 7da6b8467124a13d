/* What a too-broad rule hides in the log of a run without rules, and the narrow rules for that. */
#include "gate.h"

static const char REASON_HIDES_REPORTS[] =
    "it matches {count} logged report{s}, with these causes:";
static const char REASON_HIDES_CAUSE[] = "{share}";
static const char REASON_MORE_CAUSES[] = "and {count} more";
static const char REASON_LOG_WITHOUT_RULES[] =
    "run the tests without the rule and give the log with --log, to see what it hides and get "
    "narrow rules";
static const char REASON_NARROWED[] =
    "these rules cover the faults in other people's code, and leave the program's own in view";
static const char REASON_NARROWED_TO_LOGS[] =
    "'{pattern}' would hide our own faults too; these rules name the functions that it is needed "
    "for, with all their reports";
static const char REASON_HIDES_ONLY_OWN[] =
    "all that it hides in the logs is the program's own: mend that, and delete the rule";

enum {
    MOST_CAUSES_SHOWN = 12, /* about a screen, with the rules that follow */
};

static void note_causes(const Result *result, Finding *broad)
{
    const LogFacts *logs = &result->facts->logs;
    finding_note(broad, REASON(REASON_HIDES_REPORTS, .count = logs->reports));
    for (unsigned i = 0; i < MIN(logs->causes->len, MOST_CAUSES_SHOWN); i++)
        finding_note(broad,
                     REASON(REASON_HIDES_CAUSE,
                            .share = &g_array_index(logs->causes, CauseShare, i), .is_item = true));
    if (logs->causes->len > MOST_CAUSES_SHOWN)
        finding_note(broad,
                     REASON(REASON_MORE_CAUSES, .count = logs->causes->len - MOST_CAUSES_SHOWN,
                            .is_item = true));
}

static void append_narrow_rule(GString *text, const Rule *rule, CauseShare share)
{
    const Cause *cause = share.first->cause;
    const LogFrame *site = cause->site;
    const char *place = cause->keeper;
    if (!place && site)
        place = log_frame_name(site) ?: log_frame_library(site);
    g_autofree char *name = g_strdup_printf("%s: %.*s", rule->name, LONGEST_STEM, place ?: "???");
    share.leak_kinds = leak_kinds_in_any_run(share.leak_kinds) & rule->leak_kinds;
    g_autofree char *narrow = cause_rule(&share, name);
    g_string_append(text, narrow);
}

void narrow_from_logs(Result *result, Finding *broad)
{
    const Rule *rule = result->rule;
    if (result->facts->logs.reports == 0) {
        if (!broad->edits)
            reason_store(&broad->step, REASON(REASON_LOG_WITHOUT_RULES));
        return;
    }
    note_causes(result, broad);
    /* A trial's rule is not narrowed again, and a slip in a library's name has its own repair. */
    if (broad->edits || result->facts->is_proposed)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const CauseShare, share, result->facts->logs.causes)
        if (share->first->pattern && cause_is_third_party(share->first->cause))
            append_narrow_rule(text, rule, *share);
    Reason doubt = doubt_of_narrowing(result);
    Reason help = {text->len ? REASON_NARROWED : REASON_HIDES_ONLY_OWN};
    finding_help(broad, doubt.sentence ? doubt : help);
    if (text->len > 0)
        suggest_text(broad, rule, rule->span, text->str, doubt.sentence ? HIDE_NONE : HIDE_ASKED);
    broad->drop = DROP_NARROWED;
    reason_store(&broad->summary, REASON(REASON_NARROWED_TO_LOGS));
}
