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

void finding_drop_repair(Finding *finding)
{
    g_clear_pointer(&finding->suggestion, g_free);
    g_clear_pointer(&finding->edits, g_array_unref);
    finding->hide = HIDE_NONE;
}

void finding_free(Finding *finding)
{
    finding_drop_repair(finding);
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

void finding_suggest_pattern(Finding *finding, const Frame *frame, const char *pattern,
                             HideGround ground)
{
    finding_drop_repair(finding);
    finding->is_mendable |= ground == HIDE_NONE;
    /* Such a frame's pattern is not its text; and a file's name must not add a line to a rule. */
    if (frame->is_widened || strpbrk(pattern, "\r\n")) {
        finding->is_mendable = true;
        return;
    }
    g_autofree char *prefix =
        rule_file_slice(finding->file, (Span){frame->line.start, frame->span.start});
    finding->suggestion = g_strconcat(prefix, pattern, NULL);
    edits_add(&finding->edits, frame->span.start, frame->span.end, pattern);
    finding->hide = ground;
}

void finding_suggest_rule(Finding *finding, const Rule *rule, size_t start, size_t end,
                          const char *text, HideGround ground)
{
    finding_drop_repair(finding);
    finding->is_mendable |= ground == HIDE_NONE;
    g_autofree char *before = rule_file_slice(rule->file, (Span){rule->span.start, start});
    g_autofree char *after = rule_file_slice(rule->file, (Span){end, rule->span.end});
    GString *whole = g_string_append(g_string_append(g_string_new(before), text), after);
    g_string_replace(whole, "\r\n", "\n", 0);
    finding->suggestion = g_strchomp(g_string_free(whole, false));
    edits_add(&finding->edits, start, end, text);
    finding->hide = ground;
}
