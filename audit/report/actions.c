/* What to do about one rule, in words. */
#include "wording.h"

char *review_step(const Result *result)
{
    const Finding *open = result->decisive;
    if (result->action != ACTION_REVIEW)
        return NULL;
    if (!open)
        return g_strdup("give the programs and libraries that it is for, with --bin or --libs");
    return reason_text(open, &open->step) ?: reason_text(open, &open->help) ?: g_strdup(open->check->mend);
}

char *listed_help(Listed listed)
{
    const Finding *finding = listed.finding;
    const Result *result = listed.result;
    if (finding->help.sentence || finding->edits || finding->level == LEVEL_NOTE || !result)
        return reason_text(finding, &finding->help);
    if (result->action == ACTION_REMOVE)
        return g_strdup("delete the rule, as --fix --unsafe-fixes does");
    return result->action == ACTION_REVIEW && result->decisive
               ? reason_text(result->decisive, &result->decisive->help)
               : NULL;
}

char *change_reason(const Result *result)
{
    const Finding *finding = result->decisive;
    g_autofree char *summary = reason_text(finding, &finding->summary);
    g_autofree char *message = finding_message(finding);
    bool is_release = finding->hide == HIDE_RENAMED || finding->hide == HIDE_MOVED_LIBRARY;
    const char *kept = is_release ? "; the old names stay for older releases"
                                  : "; the old rule stays for other builds";
    g_autofree char *line =
        g_strconcat(summary ?: message, result->change == CHANGE_ADD ? kept : "", NULL);
    return printable(line);
}
