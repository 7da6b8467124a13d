/* Writes what a finding proposes: its edits, and the text that shows them. */
#include "common.h"

#include "audit/edits.h"

#include <string.h>

static const char REASON_AS_HERE[] = "{quoted}";

void finding_drop_repair(Finding *finding)
{
    g_clear_pointer(&finding->suggestion, g_free);
    g_clear_pointer(&finding->edits, g_array_unref);
    finding->hide = HIDE_NONE;
}

/* What stands before the frame on its line. The caller frees. */
static char *frame_indent(const RuleFile *file, const Frame *frame)
{
    return rule_file_slice(file,
                           (Span){rule_file_line(file, frame->line).start, frame->line.start});
}

void suggest_pattern(Finding *finding, const Frame *frame, const char *pattern, HideGround ground)
{
    finding_drop_repair(finding);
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

void suggest_text(Finding *finding, const Rule *rule, Span span, const char *text,
                  HideGround ground)
{
    finding_drop_repair(finding);
    g_autofree char *before = rule_file_slice(rule->file, (Span){rule->span.start, span.start});
    g_autofree char *after = rule_file_slice(rule->file, (Span){span.end, rule->span.end});
    GString *whole = g_string_append(g_string_append(g_string_new(before), text), after);
    g_string_replace(whole, "\r\n", "\n", 0);
    finding->suggestion = g_strchomp(g_string_free(whole, false));
    edits_add(&finding->edits, span.start, span.end, text);
    finding->hide = ground;
}

void suggest_frames(Finding *finding, const Rule *rule, FrameRange range, char *const *lines,
                    HideGround ground)
{
    const Frame *first = rule_frame(rule, range.start);
    g_autofree char *indent = frame_indent(rule->file, first);
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *lines; lines++)
        g_string_append_printf(text, "%s%s\n", indent, *lines);
    size_t start = rule_file_line(rule->file, first->line).start, end = start;
    if (range.end > range.start)
        end = line_end(rule->file->text, rule->span.end, rule_frame(rule, range.end - 1)->line.end);
    suggest_text(finding, rule, (Span){start, end}, text->str, ground);
}

void suggest_intended(Finding *finding, const Slip *slip)
{
    const Frame *frame = finding->frame;
    suggest_pattern(finding, frame, slip->intended, HIDE_SLIP);
    if (!slip->comment)
        return;
    g_autofree char *indent = frame_indent(finding->file, frame);
    g_autofree char *comment_line = g_strconcat(slip->comment, "\n", indent, NULL);
    edits_add(&finding->edits, frame->line.start, frame->line.start, comment_line);
    g_autofree char *pattern_line = finding->suggestion;
    finding->suggestion = g_strconcat(slip->comment, "\n", pattern_line, NULL);
}

void take_over_repairs(Finding *finding, const GPtrArray *overruled)
{
    FOR_EACH (const Finding, other, overruled) {
        if (other->hide == HIDE_NONE || finding_mends_layout(other) ||
            edits_collide(finding->edits, other->edits))
            continue;
        if (!finding->edits) {
            finding->suggestion = g_strdup(other->suggestion);
            finding->hide = other->hide;
            reason_store(&finding->summary, REASON(REASON_AS_HERE, .quoted = other));
        }
        edits_add_all(&finding->edits, other->edits);
    }
}
