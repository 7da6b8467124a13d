#include "common.h"

#include <string.h>

bool frame_has_finding(const Result *result, const Frame *frame, Verdict verdict)
{
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->span.line == frame->line.line && finding->verdict >= verdict &&
            finding->check != &check_syntax)
            return true;
    }
    return false;
}

void report_flaws(Result *result, FlawKind kind, const Check *check)
{
    const Rule *rule = result->rule;
    for (unsigned i = 0; rule->flaws && i < rule->flaws->len; i++) {
        const Flaw *flaw = &g_array_index(rule->flaws, Flaw, i);
        if (flaw->kind != kind)
            continue;
        Finding *finding = result_add_finding(result, check, flaw->span, "%s", flaw->message);
        finding->help = g_strdup(flaw->help);
        finding->cause = g_strdup(flaw->message);
        finding->is_safe = flaw->is_safe;
        finding->is_mendable = flaw->is_mendable;
        for (unsigned n = 0; flaw->edits && n < flaw->edits->len; n++) {
            const Edit *edit = &g_array_index(flaw->edits, Edit, n);
            edits_add(&finding->edits, edit->start, edit->end, edit->text);
        }
        if (kind == FLAW_REFUSED)
            finding_note(finding, "%s would refuse the whole file",
                         tool_title(rule->file->reading.tool));
        if (!flaw->edits)
            continue;
        const Edit *edit = &g_array_index(flaw->edits, Edit, 0);
        Span line = rule_file_line(rule->file, (Span){edit->start});
        g_autofree char *before = rule_file_slice(rule->file, (Span){line.start, edit->start});
        g_autofree char *after =
            rule_file_slice(rule->file, (Span){edit->end, MAX(line.end, edit->end)});
        finding->suggestion = g_strstrip(g_strconcat(before, edit->text, after, NULL));
        g_strdelimit(finding->suggestion, "\r", '\n');
    }
}

void suggest_intended(Finding *finding, const Frame *frame, const Slip *slip)
{
    finding_suggest_pattern(finding, frame, slip->intended);
    if (!slip->comment)
        return;
    g_autofree char *indent = frame_indent(finding->file, frame);
    g_autofree char *comment_line = g_strconcat(slip->comment, "\n", indent, NULL);
    edits_add(&finding->edits, frame->line.start, frame->line.start, comment_line);
    g_autofree char *pattern_line = finding->suggestion;
    finding->suggestion = g_strconcat(slip->comment, "\n", pattern_line, NULL);
}

size_t frame_start(const RuleFile *file, const Frame *frame)
{
    return rule_file_line(file, frame->line).start;
}

char *frame_indent(const RuleFile *file, const Frame *frame)
{
    return rule_file_slice(file, (Span){frame_start(file, frame), frame->line.start});
}

size_t frame_end(const Rule *rule, const Frame *frame)
{
    size_t end = frame->line.end + strcspn(rule->file->text + frame->line.end, "\n");
    return MIN(end + 1, rule->span.end);
}

void suggest_dropping(Finding *finding, const Rule *rule, const Frame *frame)
{
    finding_suggest_rule(finding, rule, frame_start(rule->file, frame), frame_end(rule, frame), "");
    finding_help(finding, "drop the frame: those around it now call each other");
}

char *unpinned_library(const Frame *frame, const char *path)
{
    g_autofree char *stem = library_stem(path);
    if (!stem)
        return NULL;
    const char *file = path_base(path) + strspn(path_base(path), "^*");
    const char *ending = strstr(file, ".so"), *version = file + strlen(stem);
    /* The 3 of libnl-3.so is part of its name; the 2.17 of libc-2.17.so is not. */
    bool is_dotted = ending && memchr(version, '.', (size_t)(ending - version));
    return g_strdup_printf("%s%s%.*s%s%s", frame->kind == FRAME_OBJ ? "*/" : "", stem,
                           is_dotted ? 2
                           : ending  ? (int)(ending - version)
                                     : 0,
                           is_dotted ? "-*" : version, ending ? ".so" : "",
                           ending && frame->kind == FRAME_OBJ ? "*" : "");
}

bool caller_is_specific(const Report *report, const Result *result, unsigned index)
{
    const Answer *answer = frame_answer(result, index);
    if (resolver_settings(report->resolver)->complete || !answer->objects)
        return true;
    const Object *first = scope_object(report->scope, answer->objects, 0);
    NameShape shape;
    name_shape_of_pattern(resolved_frame(result, index)->question->pattern, &shape);
    return first->is_bin || (answer->is_exported && !first->is_program) ||
           name_is_distinctive(&shape, 0) ||
           (shape.word_count > 1 && !name_has_common_family(&shape));
}

char *hit_description(const Hit *hit, HitKind kind)
{
    enum {
        LONGEST_NAME = 160
    };
    const char *cut = strlen(hit->name) > LONGEST_NAME ? "..." : "";
    if (kind == HIT_MODULE)
        return g_strdup(hit->name);
    if (!hit->object)
        return g_strdup_printf("%.*s%s (%s)", LONGEST_NAME, hit->name, cut, hit->detail);
    return g_strdup_printf("%.*s%s in %s", LONGEST_NAME, hit->name, cut, hit->object->name);
}

char *group_description(const HitGroup *group, unsigned most)
{
    g_autoptr(GPtrArray) hits = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < MIN(group->examples->len, most); i++)
        g_ptr_array_add(hits,
                        hit_description(&g_array_index(group->examples, Hit, i), group->kind));
    bool holds_all = group->examples->len < MIN(most, group->count);
    return words_listed(hits, most, holds_all ? hits->len : group->count);
}
