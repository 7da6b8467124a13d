/* Which of a file's rules a pass of --fix changes. */
#include "fix_private.h"

#include "audit/checks.h"
#include "audit/report.h"

static bool add_place(Choice *choice, const char *place, const Report *report)
{
    g_autoptr(GPtrArray) rules = rules_at_place(report->files, place);
    FOR_EACH (Rule, rule, rules)
        g_hash_table_add(choice->rules, rule);
    return rules->len > 0;
}

bool choice_read(Choice *choice, char *const *only, const Report *report, GError **error)
{
    *choice = (Choice){!only, 0, g_hash_table_new(NULL, NULL)};
    for (; only && *only; only++) {
        const Check *check = check_find(*only);
        if (check) {
            choice->checks |= check_bit(check);
        } else if (!add_place(choice, *only, report)) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "--fix-only: '%s' is neither a check nor the FILE:LINE of an audited rule",
                        *only);
            return false;
        }
    }
    return true;
}

static bool has_chosen_check(const Choice *choice, const Result *result)
{
    FOR_EACH (const Finding, finding, result->findings)
        if ((choice->checks &
             (check_bit(finding->check) | check_bit(finding->check->formerly ?: finding->check))) &&
            (finding == result->decisive || finding->edits || finding->check == &check_regressed))
            return true;
    return false;
}

bool choice_takes(const Choice *choice, const Draft *draft, const Result *result,
                  bool is_first_pass)
{
    if (!is_first_pass && !draft_has_changed(draft, result->rule))
        return false;
    bool is_named =
        is_first_pass ? g_hash_table_contains(choice->rules, result->rule) : choice->checks == 0;
    return choice->takes_all || is_named || has_chosen_check(choice, result);
}
