#include "audit/checks.h"

#include <string.h>

#define LIST_CHECK(name) &check_##name,
const Check *const all_checks[] = {FOR_EACH_CHECK(LIST_CHECK) NULL};

const Check *check_find(const char *id)
{
    const Check *const *check = all_checks;
    while (*check && strcmp((*check)->id, id) != 0)
        check++;
    return *check;
}

CheckSet check_bit(const Check *check)
{
    G_STATIC_ASSERT(G_N_ELEMENTS(all_checks) <= sizeof(CheckSet) * CHAR_BIT);
    unsigned index = 0;
    while (all_checks[index] != check)
        index++;
    return (CheckSet)1 << index;
}

Finding *finding_new(const Check *check, Span span, Reason reason)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){check, check->level, check->verdict, .span = span};
    reason_store(&finding->reason, reason);
    return finding;
}

Finding *finding_new_elsewhere(const Check *check, const char *path, unsigned line, Reason reason)
{
    Finding *finding = finding_new(check, (Span){.line = line}, reason);
    finding->path = g_strdup(path);
    return finding;
}

void finding_free(Finding *finding)
{
    g_free(finding->suggestion);
    g_clear_pointer(&finding->edits, g_array_unref);
    g_clear_pointer(&finding->notes, g_array_unref);
    reason_clear(&finding->reason);
    reason_clear(&finding->cause);
    reason_clear(&finding->help);
    reason_clear(&finding->step);
    reason_clear(&finding->aside);
    reason_clear(&finding->summary);
    reason_clear(&finding->refusal);
    g_free(finding->path);
    g_free(finding->subject);
    g_free(finding);
}

char *finding_subject(const Finding *finding)
{
    if (!finding->file)
        return g_strdup(finding->subject);
    /* Of a rule's frames in doubt only one is named, and which one depends on the scope. */
    if (finding->check->is_about_whole_rule || finding->check->verdict == VERDICT_DORMANT ||
        finding->check->verdict == VERDICT_UNKNOWN)
        return g_strdup("");
    return rule_file_slice(finding->file, finding->span);
}

const char *finding_path(const Finding *finding)
{
    return finding->file ? finding->file->path : finding->path;
}

void finding_note(Finding *finding, Reason note)
{
    if (note.sentence == REASON_NONE)
        return;
    if (!finding->notes) {
        finding->notes = g_array_new(false, true, sizeof(Reason));
        g_array_set_clear_func(finding->notes, (GDestroyNotify)reason_clear);
    }
    g_array_set_size(finding->notes, finding->notes->len + 1);
    reason_store(&g_array_index(finding->notes, Reason, finding->notes->len - 1), note);
}

void finding_help(Finding *finding, Reason help)
{
    reason_store(&finding->help, help);
}

void finding_cause(Finding *finding, Reason cause)
{
    reason_store(&finding->cause, cause);
}
