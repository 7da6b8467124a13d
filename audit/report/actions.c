/* What to do, in words: for one rule, and for all. */
#include "view.h"

#include "audit/words.h"

const Action actions_as_shown[ACTION_COUNT] = {ACTION_REPAIR, ACTION_REMOVE, ACTION_REVIEW,
                                               ACTION_KEEP};

static const Reason *step_of(const Finding *finding)
{
    return finding->step.sentence ? &finding->step : &finding->help;
}

char *review_step(const Result *result)
{
    const Finding *open = result->decisive;
    if (result->action != ACTION_REVIEW)
        return NULL;
    if (!open)
        return g_strdup("give the programs and libraries that it is for, with --bin or --libs");
    return reason_text(open, step_of(open)) ?: g_strdup(open->check->mend);
}

char *change_reason(const Result *result)
{
    static const char *const verbs[] = {[CHANGE_LAYOUT] = "repair",
                                        [CHANGE_MERGE] = "remove",
                                        [CHANGE_REPLACE] = "repair",
                                        [CHANGE_ADD] = "add a rule",
                                        [CHANGE_REMOVE] = "remove"};
    g_autofree char *message = finding_message(result->decisive);
    g_autofree char *line =
        g_strdup_printf("%s: %s [%s]", verbs[result->change], message, result->decisive->check->id);
    return printable(line);
}

static void append_actions(GString *line, const Tally *tally)
{
    const char *separator = "";
    for (unsigned i = 0; i < ACTION_COUNT; i++) {
        Action action = actions_as_shown[i];
        if (tally->actions[action] == 0)
            continue;
        g_string_append_printf(line, "%s%s %u", separator, action_id(action),
                               tally->actions[action]);
        if (action == ACTION_REVIEW && tally->want_binaries > 0)
            g_string_append_printf(line, " (%u only for want of binaries)", tally->want_binaries);
        separator = ", ";
    }
    if (tally->actions[ACTION_REPAIR] + tally->actions[ACTION_REMOVE] > 0)
        g_string_append(line, "; --diff --unsafe-fixes shows the patch");
}

char *actions_sentence(const Tally *tally)
{
    GString *line = g_string_new(NULL);
    if (tally->outside > 0)
        g_string_printf(line, "mend %u finding%s in scripts, waivers or the baseline; ",
                        tally->outside, plural(tally->outside));
    if (tally->actions[ACTION_KEEP] == tally->rules)
        g_string_append(line, tally->rules > 0 ? "no rule needs a change" : "no rule to audit");
    else
        append_actions(line, tally);
    return g_string_free(line, false);
}

static gboolean step_equal(const void *a, const void *b)
{
    return reasons_equal(a, b);
}

char *best_step_sentence(const Report *report)
{
    g_autoptr(GHashTable) counts = g_hash_table_new((GHashFunc)reason_hash, step_equal);
    g_autofree char *best = NULL;
    unsigned most = 0;
    for (unsigned i = 0; i < report->results->len; i++) {
        const Result *result = report->results->pdata[i];
        const Finding *open = result->action == ACTION_REVIEW ? result->decisive : NULL;
        /* What a rule hides, or how it is written, is settled one rule at a time. */
        if (!open || open->verdict == VERDICT_LIVE || !open->lookup || !step_of(open)->sentence)
            continue;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, step_of(open))) + 1;
        g_hash_table_insert(counts, (void *)step_of(open), GUINT_TO_POINTER(count));
        if (count < most)
            continue;
        g_autofree char *text = reason_text(open, step_of(open));
        if (count > most || g_strcmp0(text, best) < 0) {
            most = count;
            g_free(best);
            best = g_steal_pointer(&text);
        }
    }
    return best ? g_strdup_printf("for %u of the rules to review: %s", most, best) : NULL;
}
