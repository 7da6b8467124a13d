/* --format text */
#include "jobs.h"
#include "logged.h"

#include <string.h>

enum {
    REPAIR_COLUMN = 36, /* where the repairs of findings with one cause line up */
    NOTES_LISTED = 8,   /* of one cause; they ask for nothing, and would bury what does */
};

static unsigned cause_hash(const void *key)
{
    const Finding *finding = ((const Listed *)key)->finding;
    return reason_hash(&finding->cause) ^ g_direct_hash(finding->file);
}

static gboolean cause_equal(const void *left, const void *right)
{
    const Listed *one = left, *other = right;
    const Finding *a = one->finding, *b = other->finding;
    return a->check == b->check && a->level == b->level && a->file == b->file &&
           reasons_equal(&a->cause, &b->cause) && !regression_of(*one) == !regression_of(*other);
}

static bool has_cause(const Listed *listed)
{
    return listed->finding->cause.sentence && listed->finding->file;
}

/* Maps a Listed to a GPtrArray of all that have its cause. */
static GHashTable *group_by_cause(const GArray *list)
{
    GHashTable *groups =
        g_hash_table_new_full(cause_hash, cause_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < list->len; i++) {
        Listed *listed = &g_array_index(list, Listed, i);
        if (!has_cause(listed))
            continue;
        GPtrArray *group = g_hash_table_lookup(groups, listed);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(groups, listed, group);
        }
        g_ptr_array_add(group, listed);
    }
    return groups;
}

/* One line, so that the list stays a list. */
static void put_follower(const Terminal *terminal, const Finding *finding)
{
    unsigned width = terminal_put_source_line(terminal, finding->file, finding->span);
    const char *suggestion = finding->suggestion ?: "";
    g_autofree char *aside = reason_text(finding, &finding->aside);
    if (!*suggestion && !aside) {
        fputc('\n', terminal->out);
        return;
    }
    fprintf(terminal->out, "%*s  ", (int)(REPAIR_COLUMN - MIN(width, REPAIR_COLUMN)), "");
    if (!*suggestion)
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
    bool is_note = ((const Listed *)group->pdata[0])->finding->level == LEVEL_NOTE;
    unsigned listed = is_note && group->len > NOTES_LISTED + 1 ? NOTES_LISTED : group->len;
    for (unsigned i = 1; i < listed; i++)
        put_follower(terminal, ((const Listed *)group->pdata[i])->finding);
    if (listed < group->len)
        fprintf(terminal->out, "      and %u more, which --verbose lists\n", group->len - listed);
}

static void put_findings(const Terminal *terminal, const GArray *list, bool groups_causes)
{
    g_autoptr(GHashTable) groups = groups_causes ? group_by_cause(list) : NULL;
    for (unsigned i = 0; i < list->len; i++) {
        const Listed *listed = &g_array_index(list, Listed, i);
        const GPtrArray *group =
            groups && has_cause(listed) ? g_hash_table_lookup(groups, listed) : NULL;
        if (group && group->pdata[0] != listed)
            continue;
        diagnostic_put(terminal, *listed);
        if (group && group->len > 1)
            put_followers(terminal, group);
        fputc('\n', terminal->out);
    }
}

static void put_headlines(const Terminal *terminal, const GArray *list, const ReportStyle *style)
{
    for (unsigned i = 0; i < list->len; i++) {
        Listed listed = g_array_index(list, Listed, i);
        const Finding *regressed = regression_of(listed);
        const Finding *gravest =
            regressed && regressed->level > listed.finding->level ? regressed : listed.finding;
        if (gravest->level > LEVEL_NOTE || finding_fails(gravest, style->fail_on))
            diagnostic_put_headline(terminal, listed);
    }
}

/* Listed. The caller frees. */
static GArray *list_shown(const Report *report, bool with_accepted)
{
    GArray *list = list_findings(report, with_accepted);
    unsigned kept = 0;
    for (unsigned i = 0; i < list->len; i++)
        if (!is_shown_with_another(g_array_index(list, Listed, i)))
            g_array_index(list, Listed, kept++) = g_array_index(list, Listed, i);
    return g_array_set_size(list, kept);
}

static void put_scope_details(const Terminal *terminal, const Scope *scope)
{
    for (unsigned i = 0; i < scope->objects->len; i++) {
        const Object *object = scope->objects->pdata[i];
        if (object->trouble)
            terminal_put_labelled(terminal, INK_CYAN, "unreadable:", object->trouble);
    }
    for (unsigned i = 0; i < scope->missing->len; i++) {
        const MissingLibrary *missing = &g_array_index(scope->missing, MissingLibrary, i);
        if (!missing_is_first(scope, i))
            continue;
        g_autofree char *text =
            g_strdup_printf("%s, needed by %s", missing->name, missing->needed_by->name);
        terminal_put_labelled(terminal, INK_CYAN, "not found:", text);
    }
}

static void put_summary(const Terminal *terminal, const Report *report)
{
    Tally tally = tally_report(report);
    g_autofree char *rules = rules_sentence(&tally), *scope = scope_sentence(report->scope);
    g_autofree char *actions = actions_sentence(&tally), *step = best_step_sentence(report);
    terminal_put_labelled(terminal, INK_BOLD, "to do:", actions);
    if (step)
        terminal_put_labelled(terminal, INK_BOLD, "next:", step);
    terminal_put(terminal, INK_BOLD, rules);
    fprintf(terminal->out, "\n%s\n", scope);
}

static void write_text(const Report *report, const ReportStyle *style, FILE *out)
{
    Terminal terminal = {out, style->color};
    g_autoptr(GArray) list = list_shown(report, style->verbose && !style->quiet);
    if (style->quiet) {
        put_headlines(&terminal, list, style);
        return;
    }
    put_findings(&terminal, list, !style->verbose);
    if (style->verbose) {
        for (unsigned i = 0; i < report->results->len; i++)
            diagnostic_put_verdict(&terminal, report->results->pdata[i]);
        put_scope_details(&terminal, report->scope);
        fputc('\n', out);
    }
    jobs_put_text(&terminal, report, style->verbose);
    uncovered_put_text(&terminal, report, style->verbose);
    put_summary(&terminal, report);
}

const Format format_text = {"text", write_text};
