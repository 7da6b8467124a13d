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
    MOST_ASKED = 3,     /* likewise, where a question stands for them */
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
        terminal_put_labelled(terminal, INK_GREEN, finding->edits ? "help:" : "perhaps:",
                              strchr(suggestion, '\n') ? "a new rule, which --why shows"
                                                       : suggestion);
}

static void put_followers(const Terminal *terminal, const GPtrArray *group)
{
    g_autofree char *note = g_strdup_printf("%u more with the same cause:", group->len - 1);
    terminal_put_labelled(terminal, INK_CYAN, "note:", note);
    const Result *result = ((const Listed *)group->pdata[0])->result;
    unsigned most = result && result->question.kind != QUESTION_NONE ? MOST_ASKED : MOST_FOLLOWERS;
    unsigned listed = group->len > MOST_FOLLOWERS + 1 ? most + 1 : group->len;
    for (unsigned i = 1; i < listed; i++)
        put_follower(terminal, ((const Listed *)group->pdata[i])->finding);
    if (listed < group->len)
        fprintf(terminal->out, "      and %u more, which --verbose lists\n", group->len - listed);
}

static void put_findings(const Terminal *terminal, const GArray *list, bool is_long)
{
    g_autoptr(GPtrArray) groups = group_by_cause(list, is_long);
    FOR_EACH (const GPtrArray, group, groups) {
        diagnostic_put(terminal, *(const Listed *)group->pdata[0]);
        if (group->len > 1)
            put_followers(terminal, group);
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

/* Errors, changes and news are shown. What a question stands for is not, nor what asks for nothing.
 */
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

/* Takes those out of `list`. Returns "72 in-source, 3 fragile", or NULL. The caller frees. */
static char *fold(GArray *list, FailOn fail_on)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    unsigned kept = 0;
    for (unsigned i = 0; i < list->len; i++) {
        Listed listed = g_array_index(list, Listed, i);
        void *check = (void *)listed.finding->check;
        if (is_folded(listed, fail_on))
            g_hash_table_insert(
                counts, check,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, check)) + 1));
        else
            g_array_index(list, Listed, kept++) = listed;
    }
    g_array_set_size(list, kept);
    GString *line = g_string_new(NULL);
    for (const Check *const *check = all_checks; *check; check++)
        if (g_hash_table_contains(counts, *check))
            g_string_append_printf(line, "%s%u %s", line->len ? ", " : "",
                                   GPOINTER_TO_UINT(g_hash_table_lookup(counts, *check)),
                                   (*check)->id);
    return g_string_free(line, line->len == 0);
}

static void put_scope_details(const Terminal *terminal, const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (object->trouble)
            terminal_put_labelled(terminal, INK_CYAN, "unreadable:", object->trouble);
    for (unsigned i = 0; i < scope->missing->len; i++) {
        const MissingLibrary *missing = &g_array_index(scope->missing, MissingLibrary, i);
        if (!missing_is_first(scope, i))
            continue;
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
    Terminal terminal = {out, style->color};
    g_autoptr(GArray) list = list_shown(report, style);
    if (style->quiet) {
        put_headlines(&terminal, list, style);
        return;
    }
    causes_put_text(&terminal, report, style->verbose);
    bool is_long = !style->verbose && list->len > FEW_FINDINGS;
    g_autofree char *folded = is_long ? fold(list, style->fail_on) : NULL;
    if (style->verbose)
        put_everything(&terminal, report, list);
    else
        put_findings(&terminal, list, is_long);
    jobs_put_text(&terminal, report, style->verbose);
    if (folded)
        terminal_put_labelled(&terminal, INK_CYAN, "left to --verbose:", folded);
    summary_put_text(&terminal, report, style);
}

const Format format_text = {"text", write_text};
