#include "choice.h"

#include "audit/checks.h"
#include "audit/edits.h"

#include <string.h>

struct Choice {
    bool takes_all;
    CheckSet checks;
    GHashTable *rules; /* const Rule *, of the original files */
};

void choice_free(Choice *choice)
{
    g_hash_table_unref(choice->rules);
    g_free(choice);
}

static bool add_place(Choice *choice, const char *place, const Report *report)
{
    const char *colon = strrchr(place, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT, &line, NULL))
        return false;
    g_autofree char *path = g_strndup(place, (size_t)(colon - place));
    g_autofree char *wanted = realpath(path, NULL);
    bool is_found = false;
    for (unsigned i = 0; wanted && i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        g_autofree char *real = realpath(file->path, NULL);
        for (unsigned n = 0; g_strcmp0(real, wanted) == 0 && n < file->rules->len; n++) {
            const Rule *rule = file->rules->pdata[n];
            if (rule->span.line <= line && line <= rule_last_line(rule)) {
                g_hash_table_add(choice->rules, (void *)rule);
                is_found = true;
            }
        }
    }
    return is_found;
}

Choice *choice_new(char *const *only, const Report *report, GError **error)
{
    g_autoptr(Choice) choice = g_new(Choice, 1);
    *choice = (Choice){!only, 0, g_hash_table_new(NULL, NULL)};
    for (; only && *only; only++) {
        const Check *check = check_find(*only);
        if (check) {
            choice->checks |= check_bit(check);
        } else if (!add_place(choice, *only, report)) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "--fix-only: '%s' is neither a check nor the FILE:LINE of an audited rule",
                        *only);
            return NULL;
        }
    }
    return g_steal_pointer(&choice);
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

static bool was_changed(const Draft *draft, const Rule *rule)
{
    for (unsigned line = rule->span.line, last = rule_last_line(rule);
         draft->origins && line <= MIN(last, draft->origins->len); line++) {
        unsigned origin = g_array_index(draft->origins, unsigned, line - 1);
        if (origin == 0 || draft_reason_at(draft, origin))
            return true;
    }
    return false;
}

bool *choose_rules(const Choice *choice, const Draft *draft, const RuleFile *file,
                   Result *const *results, bool unsafe, bool is_first_pass)
{
    unsigned count = file->rules->len;
    bool *is_chosen = g_new(bool, count);
    for (unsigned i = 0; i < count; i++) {
        const Result *result = results[i];
        bool is_named = is_first_pass ? g_hash_table_contains(choice->rules, result->rule)
                                      : choice->checks == 0;
        is_chosen[i] = change_is_allowed(result, unsafe) &&
                       (is_first_pass || was_changed(draft, result->rule)) &&
                       (choice->takes_all || is_named || has_chosen_check(choice, result));
    }
    return is_chosen;
}
