/* --format text */
#include "formats.h"

#include "audit/checks.h"

enum {
    REPAIR_COLUMN = 36, /* where the repairs of findings with one cause line up */
    FEW_FINDINGS = 8,   /* they fill about a screen, so none need be left out */
    MOST_FOLLOWERS = 9, /* of one cause: more would bury the other causes */
};

/*
 * What findings must share to be shown together; NULL for one that stands alone. In a long report,
 * what one answer or one kind of change would settle has one cause.
 */
static char *cause_of(Listed listed, bool is_long)
{
    const Finding *finding = listed.finding;
    const Result *result = listed.result;
    /* A baseline may have hundreds of entries that cover nothing. */
    if (is_long && finding->check == &check_unused_waiver)
        return g_strdup(finding->reason.sentence);
    if (!finding->file)
        return NULL;
    if (finding->cause.sentence || !result || !is_long)
        return reason_text(finding, &finding->cause);
    if (result->question.kind != QUESTION_NONE && result->question.kind != QUESTION_BROAD)
        return g_strdup(result->question.subject);
    bool is_routine = result->action == ACTION_REMOVE ||
                      (result->action == ACTION_REPAIR && finding->verdict != VERDICT_LIVE);
    return is_routine ? g_strdup(finding->reason.sentence) : NULL;
}

/* A GPtrArray of Listed * for each cause, file, check and level, in the order of their first. */
static GPtrArray *group_by_cause(const GArray *list, bool is_long)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = STRING_TABLE(NULL);
    FOR_EACH (Listed, listed, list) {
        const Finding *finding = listed->finding;
        g_autofree char *cause = cause_of(*listed, is_long);
        char *key =
            g_strdup_printf("%p %s %d %d %s", (const void *)finding->file, finding->check->id,
                            finding->level, regression_of(*listed) != NULL, cause ?: "");
        GPtrArray *group = cause ? g_hash_table_lookup(by_key, key) : NULL;
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_key, key, group);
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
    unsigned width = diagnostic_put_line(terminal, finding->file, finding->span);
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
        diagnostic_put_suggestion(terminal, finding,
                                  strchr(suggestion, '\n') ? "a new rule, which --why shows"
                                                           : suggestion);
}

static void put_followers(const Terminal *terminal, const GPtrArray *group, bool is_long)
{
    const Result *result = ((const Listed *)group->pdata[0])->result;
    unsigned followers = group->len - 1;
    if (is_long && result && result->question.kind != QUESTION_NONE) {
        fprintf(terminal->out, "and %u more like it, which --verbose lists\n", followers);
        return;
    }
    fprintf(terminal->out, "%u more with the same cause:\n", followers);
    for (unsigned i = 1; i <= MIN(followers, MOST_FOLLOWERS); i++)
        put_follower(terminal, ((const Listed *)group->pdata[i])->finding);
    if (followers > MOST_FOLLOWERS)
        fprintf(terminal->out, "      and %u more, which --verbose lists\n",
                followers - MOST_FOLLOWERS);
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

/* How many findings a long report leaves to --verbose. */
typedef struct {
    unsigned all, asked; /* a question stands for the latter */
} Folded;

/* Takes those out of `list`. */
static Folded fold(GArray *list, FailOn fail_on)
{
    Folded folded = {0};
    unsigned kept = 0;
    FOR_EACH (const Listed, listed, list)
        if (is_folded(*listed, fail_on))
            folded.asked += listed->result->question.kind != QUESTION_NONE;
        else
            g_array_index(list, Listed, kept++) = *listed;
    folded.all = list->len - kept;
    g_array_set_size(list, kept);
    return folded;
}

static void put_folded(FILE *out, Folded folded)
{
    fprintf(out, "--verbose shows %u more finding%s; ", folded.all, plural(folded.all));
    if (folded.asked == folded.all)
        fputs("the questions below stand for them.\n\n", out);
    else if (folded.asked == 0)
        fputs("you need not act on them.\n\n", out);
    else
        fprintf(out, "the questions below stand for %u, and you need not act on the rest.\n\n",
                folded.asked);
}

static void put_everything(const Terminal *terminal, const Report *report, const GArray *list)
{
    FOR_EACH (const Listed, listed, list) {
        diagnostic_put(terminal, *listed);
        fputc('\n', terminal->out);
    }
    FOR_EACH (const Result, result, report->results)
        diagnostic_put_verdict(terminal, result);
    FOR_EACH (const Object, object, report->scope->objects)
        if (object->trouble)
            terminal_put_labelled(terminal, INK_CYAN, "unreadable:", object->trouble);
    g_autoptr(GPtrArray) libraries = list_missing(report->scope, true);
    FOR_EACH (const MissingLibrary, missing, libraries) {
        g_autofree char *text =
            g_strdup_printf("%s, needed by %s", missing->name, missing->needed_by->name);
        terminal_put_labelled(terminal, INK_CYAN, "not found:", text);
    }
    fputc('\n', terminal->out);
}

static void put_headlines(const Terminal *terminal, const Report *report, FailOn fail_on)
{
    g_autoptr(GArray) list = list_findings(report, false);
    FOR_EACH (const Listed, listed, list)
        if (!is_shown_with_another(*listed) &&
            (listed_level(*listed) > LEVEL_NOTE || finding_fails(listed->finding, fail_on)))
            diagnostic_put_headline(terminal, *listed);
}

void write_text(const Report *report, const ReportStyle *style, FILE *out)
{
    Terminal terminal = {out, style->color, style->verbose};
    if (style->quiet) {
        put_headlines(&terminal, report, style->fail_on);
        return;
    }
    causes_put_text(&terminal, report);
    g_autoptr(GArray) all = list_findings(report, style->verbose);
    g_autoptr(GArray) list = ARRAY_OF(Listed, NULL);
    FOR_EACH (const Listed, listed, all)
        if (!is_shown_with_another(*listed) && listed->finding->check != &check_uncovered)
            g_array_append_val(list, *listed);
    bool is_long = !style->verbose && list->len > FEW_FINDINGS;
    Folded folded = is_long ? fold(list, style->fail_on) : (Folded){0};
    g_autoptr(GHashTable) in_full = g_hash_table_new(NULL, NULL);
    if (style->verbose)
        put_everything(&terminal, report, list);
    else
        put_findings(&terminal, list, is_long, in_full);
    jobs_put_text(&terminal, report);
    if (folded.all > 0)
        put_folded(out, folded);
    summary_put_text(&terminal, report, style->fail_on, in_full);
}
