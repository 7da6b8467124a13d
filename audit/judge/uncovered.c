/* The one thing to do about each logged cause, and the rules that may be written for it. */
#include "common.h"

#include "audit/causes.h"

static const char REASON_UNCOVERED[] = "{share}; no rule covers it";
static const char REASON_COVERED[] = "{share}";
static const char REASON_IN_TEST[] = "it is first reported in the test {name}";
static const char REASON_OWN_FRAME[] = "the project's first frame is {frame}";
static const char REASON_LOGGED_AT[] = "it is logged at {name}:{count}";
static const char REASON_GIVEN_BY[] = "{name} hands the block to its caller, which has to free it";
static const char REASON_OWN_MEMORY[] = "the memory is the project's, or the project has freed it";
static const char REASON_MEANT_RULE[] = "{name}:{count} was meant for it; {quoted}";

static const char REASON_MEND[] = "mend it, since it is yours";
static const char REASON_MEND_HIDDEN[] =
    "mend it, since it is yours; {name}:{count} hides it from a run that has that rule";
static const char REASON_LOAD_RULE[] =
    "{name}:{count} matches it, so the run did not load that file, or was run without it";
static const char REASON_MEND_RULE[] = "mend that rule with --fix --unsafe-fixes";
static const char REASON_IGNORE_MODULES[] =
    "run with ignore_noninstrumented_modules=1: TSan cannot see how that library synchronises";
static const char REASON_ADD_RULE[] = "add a rule for it, with --add-rules --fix";
static const char REASON_CHECK_CALLER[] =
    "see that the project frees what {name} gives it; if it does, the fault is the library's";
static const char REASON_CHECK_ARGUMENTS[] =
    "see that the project calls {name} correctly; if it does, the fault is the library's";
static const char REASON_TRACK_ORIGINS[] =
    "run with --track-origins=yes, to tell whether the project passed the value to {name}";
static const char REASON_TELL_WHOSE[] = "give the program with --bin, to tell whose fault it is";

static const char REASON_RISKS_MEMORY[] =
    "hiding it could also hide faults on memory that the project passes to that library";
static const char REASON_RISKS_CALLBACKS[] =
    "hiding it could also hide faults in a callback that the project gives that library";
static const char REASON_TAKE_RISK[] = "if that cannot happen, --write-rules gives a rule for it";

static const char REASON_NO_TYPE[] = "no rule can hide a report of this kind";
static const char REASON_SEVERAL_TYPES[] = "the log does not say which of several checks failed";
static const char REASON_CUT_LOG[] = "the log breaks off in its stack";
static const char REASON_NEEDS_MANGLED[] = "a rule needs mangled names: give the program with "
                                           "--bin, or run Valgrind with --gen-suppressions=all";
static const char REASON_NO_SYMBOLIZER[] =
    "the run had no symbolizer: install llvm-symbolizer, and drop symbolize=0";
static const char REASON_SLOW_UNWINDER[] = "its stack ends early: run with fast_unwind_on_malloc=0";
static const char REASON_KEEP_DEBUGINFO[] =
    "its library was unloaded: run with --keep-debuginfo=yes";
static const char REASON_KEEP_LOADED[] = "its library was unloaded: skip dlclose in the tests";
static const char REASON_MORE_CALLERS[] = "its stack ends early: run with a larger --num-callers";
static const char REASON_MORE_CONTEXT[] =
    "its stack ends early: run with a larger malloc_context_size";
static const char REASON_HIDES_PROGRAM[] = "any rule for it would hide much else of the program";
static const char REASON_HIDES_CALLBACKS[] =
    "its function calls back into the program, so any rule would hide the faults there too";
static const char REASON_MAY_BE_OWN[] =
    "it may be the project's, and a rule would hide the faults of all other callers too";
static const char REASON_WRITE_RULE[] =
    "if it is the library's, --write-rules gives a rule for this caller alone";
static const char REASON_NO_FRAME[] = "no frame tells it from other reports";
static const char REASON_NO_SAFE_RULE[] = "no safe rule can be written for it: {refusal}";

/* ---- What stands in the way of a rule ---- */

/* How another run would show what this report lacks; no reason if it lacks nothing. */
static Reason option_for_gaps(const LoggedReport *report)
{
    static const struct {
        StackGaps gap;
        const char *of_valgrind, *of_sanitizer;
    } rows[] = {
        {GAP_DEMANGLED, REASON_NEEDS_MANGLED, NULL},
        {GAP_UNSYMBOLIZED, NULL, REASON_NO_SYMBOLIZER},
        {GAP_UNWINDER, NULL, REASON_SLOW_UNWINDER},
        {GAP_UNLOADED, REASON_KEEP_DEBUGINFO, REASON_KEEP_LOADED},
        {GAP_DEPTH, REASON_MORE_CALLERS, REASON_MORE_CONTEXT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (report->gaps & rows[i].gap)
            return REASON(tool_dialect(report->tool)->has_blocks ? rows[i].of_valgrind
                                                                 : rows[i].of_sanitizer);
    return REASON(REASON_NONE);
}

Reason obstacle_to_rule(const LoggedReport *report)
{
    if (!*report->type)
        return REASON(REASON_NO_TYPE);
    if (strchr(report->type, ' '))
        return REASON(REASON_SEVERAL_TYPES);
    if (report->gaps & GAP_CUT_LOG)
        return REASON(REASON_CUT_LOG);
    bool lacks_names = report->gaps & (GAP_DEMANGLED | GAP_UNSYMBOLIZED);
    if (!lacks_names && report->cause->origin == ORIGIN_OWN)
        return REASON(REASON_HIDES_PROGRAM);
    if (!lacks_names && report->doubt && report->fault == ORIGIN_UNKNOWN)
        return REASON(REASON_MAY_BE_OWN);
    if (!lacks_names && report->risk == RISK_CALLBACKS)
        return REASON(REASON_HIDES_CALLBACKS);
    return report->gaps ? option_for_gaps(report) : REASON(REASON_NO_FRAME);
}

/* ---- New rules ---- */

typedef struct {
    const Result *rule;
    CauseResult *cause;
    unsigned order;
    bool is_for_others;
} AdmittedRule;

/* Rules for other people's faults must do without the project's, which are seldom taken. */
static int compare_reach(const void *left, const void *right)
{
    const AdmittedRule *a = left, *b = right;
    return COMPARE(b->is_for_others, a->is_for_others)
               ?: COMPARE(b->rule->facts->logs.matched->len, a->rule->facts->logs.matched->len)
                      ?: COMPARE(a->order, b->order);
}

static void put_to_gate(const CauseFacts *facts, CauseResult *result, GArray *admitted)
{
    bool is_for_others = share_is_others_for_sure(facts->share);
    FOR_EACH (const Result, rule, facts->proposed) {
        Reason refusal = gate_new_rule(rule, facts->share->first->cause);
        if (!refusal.sentence)
            g_array_append_val(admitted,
                               ((AdmittedRule){rule, result, admitted->len, is_for_others}));
        else if (!result->finding->refusal.sentence)
            reason_store(&result->finding->refusal, refusal);
    }
}

/* The widest go first, and a rule that then hides nothing more is left out. Empties `open`. */
static void choose_rules(GArray *admitted, GHashTable *open)
{
    g_array_sort(admitted, compare_reach);
    FOR_EACH (const AdmittedRule, each, admitted) {
        bool is_needed = false;
        FOR_EACH (const LoggedReport, report, each->rule->facts->logs.matched)
            is_needed |= g_hash_table_remove(open, report);
        if (is_needed)
            g_ptr_array_add(each->cause->rules, (void *)each->rule->rule);
    }
}

/* The first of its reports that stays without a rule; NULL if none does. */
static const LoggedReport *count_unruled(CauseResult *result, GHashTable *open)
{
    const LoggedReport *first = NULL;
    FOR_EACH (const LoggedReport, report, result->share->reports) {
        if (!g_hash_table_contains(open, report))
            continue;
        result->unruled += report->count;
        first = first ?: report;
    }
    if (first)
        result->obstacle = first->pattern && result->finding->refusal.sentence
                               ? REASON(REASON_NO_SAFE_RULE)
                               : obstacle_to_rule(first);
    return first;
}

/* ---- The remedy ---- */

static Reason at_rule(const char *sentence, const Result *rule)
{
    return REASON(sentence, rule->rule->file->path, .count = rule->rule->span.line);
}

static Remedy advise(CauseResult *result, Remedy remedy, Reason help)
{
    finding_help(result->finding, help);
    return remedy;
}

static Remedy remedy_of_covered(const CauseFacts *facts, CauseResult *result)
{
    bool is_hidden_fault = facts->share->first->cause->origin == ORIGIN_OWN &&
                           result_finding(facts->covering, &check_too_broad);
    return is_hidden_fault
               ? advise(result, REMEDY_MEND, at_rule(REASON_MEND_HIDDEN, facts->covering))
               : advise(result, REMEDY_LOAD_RULE, at_rule(REASON_LOAD_RULE, facts->covering));
}

static Remedy remedy_of_doubt(CauseResult *result, const LoggedReport *report,
                              const LoggedReport *unruled)
{
    static const struct {
        Remedy remedy;
        const char *help;
    } rows[] = {
        [DOUBT_BLOCK] = {REMEDY_REVIEW, REASON_CHECK_CALLER},
        [DOUBT_NO_PROGRAM] = {REMEDY_REVIEW, REASON_TELL_WHOSE},
        [DOUBT_VALUE] = {REMEDY_OPTION, REASON_TRACK_ORIGINS},
        [DOUBT_ARGUMENT] = {REMEDY_REVIEW, REASON_CHECK_ARGUMENTS},
    };
    if (!unruled && report->fault == ORIGIN_UNKNOWN)
        finding_note(result->finding, REASON(REASON_WRITE_RULE));
    return advise(result, rows[report->doubt].remedy,
                  REASON(rows[report->doubt].help, report->entry));
}

/* `unruled` is a report that no new rule would hide, or NULL. */
static Remedy remedy_of_uncovered(const CauseFacts *facts, CauseResult *result,
                                  const LoggedReport *unruled)
{
    const LoggedReport *report = facts->share->first;
    Origin origin = report->cause->origin;
    const Finding *miss = facts->near_miss;
    if (miss && miss->edits)
        return advise(result, REMEDY_NEAR_RULE, REASON(REASON_MEND_RULE));
    if (miss && !miss->suggestion && miss->help.sentence)
        return advise(result, REMEDY_NEAR_RULE, miss->help);
    if (origin == ORIGIN_OWN)
        return advise(result, REMEDY_MEND, REASON(REASON_MEND));
    RuleRisk risk = unruled ? RISK_NONE : share_risk(facts->share);
    if (risk)
        finding_note(result->finding,
                     REASON(risk == RISK_MEMORY ? REASON_RISKS_MEMORY : REASON_RISKS_CALLBACKS));
    if (report_is_from_uninstrumented(report) &&
        (unruled || risk || report->rule_type != report->type))
        return advise(result, REMEDY_OPTION, REASON(REASON_IGNORE_MODULES));
    if (report->doubt)
        return remedy_of_doubt(result, report, unruled);
    const LoggedReport *unclear = unruled ?: origin == ORIGIN_UNKNOWN ? report : NULL;
    Reason option = unclear && *unclear->type && report->risk == RISK_NONE
                        ? option_for_gaps(unclear)
                        : REASON(REASON_NONE);
    if (option.sentence)
        return advise(result, REMEDY_OPTION, option);
    if (unruled)
        return advise(result, REMEDY_REVIEW, result->obstacle);
    if (risk)
        return advise(result, REMEDY_REVIEW, REASON(REASON_TAKE_RISK));
    return origin == ORIGIN_UNKNOWN ? advise(result, REMEDY_REVIEW, REASON(REASON_TELL_WHOSE))
                                    : advise(result, REMEDY_ADD_RULE, REASON(REASON_ADD_RULE));
}

static void note_evidence(Finding *finding, const CauseFacts *facts)
{
    const LoggedReport *report = facts->share->first;
    const Cause *cause = report->cause;
    if (cause->origin == ORIGIN_OWN && report->entry)
        finding_note(finding, REASON(REASON_GIVEN_BY, report->entry));
    if (cause->origin == ORIGIN_OWN && cause->site && cause->site->origin != ORIGIN_OWN)
        finding_note(finding, REASON(REASON_OWN_MEMORY));
    if (cause->own_frame && cause->own_frame != cause->site && !cause->keeper)
        finding_note(finding, REASON(REASON_OWN_FRAME, .frame = cause->own_frame));
    if (report->test)
        finding_note(finding, REASON(REASON_IN_TEST, report->test));
    if (facts->near_miss) {
        Reason meant = at_rule(REASON_MEANT_RULE, facts->near_rule);
        meant.quoted = facts->near_miss;
        finding_note(finding, meant);
    }
}

/* A fault of the project's stands in its source, where a review shows it; any other in the log. */
static Finding *cause_finding(const CauseFacts *facts)
{
    const LoggedReport *report = facts->share->first;
    const Cause *cause = report->cause;
    bool is_in_source = cause->origin == ORIGIN_OWN && cause->own_path && cause->own_frame->line;
    Finding *finding = finding_new_elsewhere(
        &check_uncovered, is_in_source ? cause->own_path : report->log,
        is_in_source ? cause->own_frame->line : (unsigned)MIN(report->log_line, G_MAXUINT),
        REASON(facts->covering ? REASON_COVERED : REASON_UNCOVERED, .share = facts->share));
    finding->subject = cause_name(facts->share);
    note_evidence(finding, facts);
    if (is_in_source)
        finding_note(finding, REASON(REASON_LOGGED_AT, report->log, .count = report->log_line));
    return finding;
}

static void suggest_rules(CauseResult *result)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (const Rule, rule, result->rules)
        g_string_append_len(text, rule->file->text + rule->span.start,
                            (gssize)(rule->span.end - rule->span.start));
    result->finding->suggestion = g_string_free(text, text->len == 0);
}

static void cause_result_clear(void *data)
{
    CauseResult *result = data;
    if (result->is_covered)
        finding_free(result->finding);
    g_ptr_array_unref(result->rules);
}

GArray *judge_causes(const GArray *all)
{
    GArray *results = g_array_set_size(ARRAY_OF(CauseResult, cause_result_clear), all->len);
    g_autoptr(GArray) admitted = ARRAY_OF(AdmittedRule, NULL);
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL); /* reports without a rule */
    for (unsigned i = 0; i < all->len; i++) {
        const CauseFacts *facts = &g_array_index(all, CauseFacts, i);
        CauseResult *result = &g_array_index(results, CauseResult, i);
        *result = (CauseResult){facts->share, facts->covering != NULL,
                                .finding = cause_finding(facts), .rules = g_ptr_array_new()};
        put_to_gate(facts, result, admitted);
        FOR_EACH (LoggedReport, report, facts->covering ? NULL : facts->share->reports)
            g_hash_table_add(open, report);
    }
    choose_rules(admitted, open);
    for (unsigned i = 0; i < all->len; i++) {
        const CauseFacts *facts = &g_array_index(all, CauseFacts, i);
        CauseResult *result = &g_array_index(results, CauseResult, i);
        result->remedy = result->is_covered
                             ? remedy_of_covered(facts, result)
                             : remedy_of_uncovered(facts, result, count_unruled(result, open));
        if (result->remedy == REMEDY_ADD_RULE)
            suggest_rules(result);
    }
    return results;
}

const Check check_uncovered = {
    .id = "uncovered",
    .level = LEVEL_WARNING,
    .needs = INPUT_LOGS,
    .summary = "A --log has reports that no rule covers.",
    .example = "leak:pool_open\n# and the log has a leak in pool_fill",
    .why = "They are why the job is red. Reports that begin in one place are one cause, with the "
           "indirect leaks that hang from them.",
    .mend = "Mend a fault of the project's own. For other people's, --add-rules with --diff or "
            "--fix adds rules to your file, where a safe one exists.",
};
