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
    const Finding *finding = result->decisive;
    g_autofree char *summary = reason_text(finding, &finding->summary);
    g_autofree char *message = finding_message(finding);
    bool is_release = finding->hide == HIDE_RENAMED || finding->hide == HIDE_MOVED_LIBRARY;
    const char *ending = result->change != CHANGE_ADD ? ""
                         : is_release                 ? "; the old names stay for older releases"
                                                      : "; the old rule stays for other builds";
    g_autofree char *line = g_strconcat(summary ?: message, ending, NULL);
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
            g_string_append_printf(line, " (%u only since no binaries were given)",
                                   tally->want_binaries);
        separator = ", ";
    }
    if (tally->actions[ACTION_REPAIR] + tally->actions[ACTION_REMOVE] > 0)
        g_string_append(line, "; --diff --unsafe-fixes shows the patch");
}

char *actions_sentence(const Tally *tally)
{
    GString *line = g_string_new(NULL);
    if (tally->causes > 0)
        g_string_printf(line, "deal with %u cause%s of logged reports; ", tally->causes,
                        plural(tally->causes));
    if (tally->outside > 0)
        g_string_append_printf(line, "mend %u finding%s in scripts, waivers or the baseline; ",
                               tally->outside, plural(tally->outside));
    if (tally->actions[ACTION_KEEP] == tally->rules)
        g_string_append(line, tally->rules > 0 ? "no rule needs a change" : "no rule to audit");
    else
        append_actions(line, tally);
    return g_string_free(line, false);
}
