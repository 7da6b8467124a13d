/* --format text */
#include "causes.h"
#include "jobs.h"
#include "logged.h"

#include "audit/checks.h"

#include <string.h>

enum {
    REPAIR_COLUMN = 36, /* where the repairs of findings with one cause line up */
    FEW_FINDINGS = 8,   /* they fill about a screen, so none need be left out */
    MOST_FOLLOWERS = 9, /* of one cause: more would bury the other causes */
};

/* What findings of one check and file have in common, if they are shown together. */
typedef struct {
    Listed listed;
    Reason cause;
} CauseKey;

/* In a long report, what one answer or one kind of change would settle has one cause. */
static Reason cause_of(Listed listed, bool is_long)
{
    const Result *result = is_long ? listed.result : NULL;
    /* A baseline may have hundreds of entries that cover nothing. */
    if (is_long && listed.finding->check == &check_unused_waiver)
        return REASON(listed.finding->reason.sentence);
    if (!listed.finding->file)
        return REASON(REASON_NONE);
    if (listed.finding->cause.sentence || !result)
        return listed.finding->cause;
    if (result->question.kind != QUESTION_NONE && result->question.kind != QUESTION_BROAD)
        return REASON(REASON_AS_GIVEN, result->question.subject);
    bool is_routine = result->action == ACTION_REMOVE ||
                      (result->action == ACTION_REPAIR && listed.finding->verdict != VERDICT_LIVE);
    return REASON(is_routine ? listed.finding->reason.sentence : REASON_NONE);
}

static unsigned cause_hash(const void *data)
{
    const CauseKey *key = data;
    return reason_hash(&key->cause) ^ g_direct_hash(key->listed.finding->file);
}

static gboolean cause_equal(const void *left, const void *right)
{
    const CauseKey *one = left, *other = right;
    const Finding *a = one->listed.finding, *b = other->listed.finding;
    return a->check == b->check && a->level == b->level && a->file == b->file &&
           reasons_equal(&one->cause, &other->cause) &&
           !regression_of(one->listed) == !regression_of(other->listed);
}

/* A GPtrArray of Listed * for each cause, in the order of their first. The caller frees. */
static GPtrArray *group_by_cause(const GArray *list, bool is_long)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(cause_hash, cause_equal, g_free, NULL);
    FOR_EACH (Listed, listed, list) {
        CauseKey key = {*listed, cause_of(*listed, is_long)};
        GPtrArray *group = key.cause.sentence ? g_hash_table_lookup(by_cause, &key) : NULL;
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            if (key.cause.sentence)
                g_hash_table_insert(by_cause, g_memdup2(&key, sizeof key), group);
        }
        g_ptr_array_add(group, listed);
    }
    return groups;
}

/* One line, so that the list stays a list. */
static void put_follower(const Terminal *terminal, const Finding *finding)
{
    if (!finding->file) {
        diagnostic_put_headline(terminal, (Listed){NULL, finding});
        return;
    }
    unsigned width = terminal_put_source_line(terminal, finding->file, finding->span);
    const char *suggestion = finding->suggestion ?: "";
    g_autofree char *aside = reason_text(finding, &finding->aside);
    if (!*suggestion && !aside && finding->cause.sentence) {
        fputc('\n', terminal->out);
        return;
    }
    fprintf(terminal->out, "%*s  ", (int)(REPAIR_COLUMN - MIN(width, REPAIR_COLUMN)), "");
    g_autofree char *message = finding_message(finding);
    if (!finding->cause.sentence)
        terminal_put_labelled(terminal, INK_PLAIN, message, "");
    else if (!*suggestion)
        terminal_put_labelled(terminal, INK_CYAN, "at", aside);
    else
        terminal_put_labelled(
            terminal, finding->edits ? INK_GREEN : INK_CYAN, suggestion_label(finding),
            strchr(suggestion, '\n') ? "a new rule, which --why shows" : suggestion);
}

static void put_followers(const Terminal *terminal, const GPtrArray *group, bool is_long)
{
    const Result *result = ((const Listed *)group->pdata[0])->result;
    bool is_asked = is_long && result && result->question.kind != QUESTION_NONE;
    unsigned listed = is_asked ? 1 : MIN(group->len, MOST_FOLLOWERS + 1);
    if (!is_asked)
        fprintf(terminal->out, "%u more with the same cause:\n", group->len - 1);
    for (unsigned i = 1; i < listed; i++)
        put_follower(terminal, ((const Listed *)group->pdata[i])->finding);
    if (listed < group->len)
        fprintf(terminal->out, "%sand %u more%s, which --verbose lists\n", is_asked ? "" : "      ",
                group->len - listed, is_asked ? " like it" : "");
}

static void put_findings(const Terminal *terminal, const GArray *list, bool is_long,
                         GHashTable *in_full)
{
    g_autoptr(GPtrArray) groups = group_by_cause(list, is_long);
    FOR_EACH (const GPtrArray, group, groups) {
        const Listed *first = group->pdata[0];
        diagnostic_put(terminal, *first);
        g_hash_table_add(in_full, (void *)first->finding);
        if (group->len > 1)
            put_followers(terminal, group, is_long);
        fputc('\n', terminal->out);
    }
}

static void put_headlines(const Terminal *terminal, const GArray *list, const ReportStyle *style)
{
    FOR_EACH (const Listed, each, list) {
        Listed listed = *each;
        const Finding *regressed = regression_of(listed);
        const Finding *gravest =
            regressed && regressed->level > listed.finding->level ? regressed : listed.finding;
        if (gravest->level > LEVEL_NOTE || finding_fails(gravest, style->fail_on))
            diagnostic_put_headline(terminal, listed);
    }
}

/* Listed. The caller frees. */
static GArray *list_shown(const Report *report, const ReportStyle *style)
{
    GArray *list = list_findings(report, style->verbose && !style->quiet);
    unsigned kept = 0;
    FOR_EACH (const Listed, listed, list)
        if (!is_shown_with_another(*listed) &&
            (style->quiet || listed->finding->check != &check_uncovered))
            g_array_index(list, Listed, kept++) = *listed;
    return g_array_set_size(list, kept);
}

/* Errors, changes and news are shown; not what a question stands for, or asks for nothing. */
static bool is_folded(Listed listed, FailOn fail_on)
{
    const Finding *finding = listed.finding;
    const Result *result = listed.result;
    bool is_of_run = (finding->check->needs & (INPUT_LOGS | INPUT_SINCE)) || regression_of(listed);
    if (!result || is_of_run || finding->level == LEVEL_ERROR || finding_fails(finding, fail_on))
        return false;
    if (result->change != CHANGE_NONE)
        return finding != result->decisive && !finding->edits;
    return result->question.kind != QUESTION_NONE || result->action == ACTION_KEEP ||
           finding->level == LEVEL_NOTE;
}

/* Takes those out of `list`, and counts them in words; NULL if there are none. The caller frees. */
static char *fold(GArray *list, FailOn fail_on)
{
    unsigned kept = 0, asked = 0;
    FOR_EACH (const Listed, listed, list)
        if (is_folded(*listed, fail_on))
            asked += listed->result->question.kind != QUESTION_NONE;
        else
            g_array_index(list, Listed, kept++) = *listed;
    unsigned folded = list->len - kept;
    g_array_set_size(list, kept);
    g_autofree char *split =
        asked == folded ? g_strdup("the questions below stand for them")
        : asked == 0    ? g_strdup("you need not act on them")
                        : g_strdup_printf("the questions below stand for %u, and you need not act "
                                             "on the rest",
                                          asked);
    return folded ? g_strdup_printf("--verbose shows %u more finding%s; %s.", folded,
                                    plural(folded), split)
                  : NULL;
}

static void put_scope_details(const Terminal *terminal, const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (object->trouble)
            terminal_put_labelled(terminal, INK_CYAN, "unreadable:", object->trouble);
    g_autoptr(GPtrArray) libraries = list_missing(scope, true);
    FOR_EACH (const MissingLibrary, missing, libraries) {
        g_autofree char *text =
            g_strdup_printf("%s, needed by %s", missing->name, missing->needed_by->name);
        terminal_put_labelled(terminal, INK_CYAN, "not found:", text);
    }
}

static void put_everything(const Terminal *terminal, const Report *report, const GArray *list)
{
    FOR_EACH (const Listed, listed, list) {
        diagnostic_put(terminal, *listed);
        fputc('\n', terminal->out);
    }
    FOR_EACH (Result, result, report->results)
        diagnostic_put_verdict(terminal, result);
    put_scope_details(terminal, report->scope);
    fputc('\n', terminal->out);
}

static void write_text(const Report *report, const ReportStyle *style, FILE *out)
{
    Terminal terminal = {out, style->color, style->verbose};
    g_autoptr(GArray) list = list_shown(report, style);
    if (style->quiet) {
        put_headlines(&terminal, list, style);
        return;
    }
    causes_put_text(&terminal, report, style->verbose);
    bool is_long = !style->verbose && list->len > FEW_FINDINGS;
    g_autofree char *folded = is_long ? fold(list, style->fail_on) : NULL;
    g_autoptr(GHashTable) in_full = g_hash_table_new(NULL, NULL);
    if (style->verbose)
        put_everything(&terminal, report, list);
    else
        put_findings(&terminal, list, is_long, in_full);
    jobs_put_text(&terminal, report, style->verbose);
    if (folded)
        fprintf(out, "%s\n\n", folded);
    summary_put_text(&terminal, report, style, in_full);
}

const Format format_text = {"text", write_text};
