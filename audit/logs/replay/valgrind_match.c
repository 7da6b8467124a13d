#include "match.h"

#include "../read/frames.h"
#include "audit/names.h"

#include <string.h>

enum {
    FRAMES_BELOW_MAIN = 6 /* the C library's, _start, and the junk that follows that */
};

ReportMatch match_report(const Rule *rule, const LoggedReport *report)
{
    if (rule->file->reading.tool != report->tool || rule->depth == 0)
        return MATCH_NO;
    return tool_dialect(report->tool)->has_blocks ? valgrind_match_report(rule, report)
                                                  : sanitizer_match_report(rule, report);
}

/* The log has the name demangled, and no symbol table has it. */
static ReportMatch match_demangled(Pattern pattern, const char *shown)
{
    const char *text = pattern.text;
    if (pattern_matches_everything(pattern))
        return MATCH_YES;
    size_t literal = strcspn(text, "*?");
    if (strncmp(text, "_Z", MIN(literal, 2)) != 0 && strncmp(text, "_R", MIN(literal, 2)) != 0)
        return MATCH_NO;
    if (text[literal]) {
        NameShape shape;
        name_shape_of_pattern(pattern, &shape);
        g_auto(GStrv) parts = g_strsplit(shape.stem, "::", -1);
        /* The last part may be a constructor's or an operator's code. */
        for (char **part = parts; *part && literal > 0; part++)
            if (strlen(*part) > 2 && !strstr(shown, *part))
                return MATCH_NO;
        bool is_word = literal == 0 && !strpbrk(text, "0123456789") && shape.length > 2;
        return is_word && !strstr(shown, shape.stem) ? MATCH_NO : MATCH_UNTOLD;
    }
    g_autoptr(GString) demangled = g_string_new(NULL);
    Demangled how = demangle(text, demangled);
    if (how == DEMANGLE_FAILED || name_rust_hash(text))
        return MATCH_UNTOLD;
    if (strcmp(demangled->str, shown) != 0)
        return MATCH_NO;
    /* Each constructor and destructor has several symbols, which all look alike. */
    g_auto(ParsedName) name = name_parse(shown);
    return name.is_special ? MATCH_UNTOLD : MATCH_YES;
}

static ReportMatch match_function(Pattern pattern, const LogFrame *frame)
{
    if (frame->function && !frame->symbol)
        return match_demangled(pattern, frame->function);
    return match_if(pattern_matches(pattern, frame->symbol ?: "???", NULL));
}

static ReportMatch match_object(Pattern pattern, unsigned sees, const LogFrame *frame)
{
    if (frame->module || frame->is_unmapped || pattern_matches_everything(pattern))
        return match_if(pattern_matches(pattern, frame->module ?: "???", NULL));
    if (frame->origin == ORIGIN_RUNTIME) {
        /* Where Valgrind is installed is not shown. */
        bool is_anywhere = *pattern.text == '*' && strchr(pattern.text, '/') <= pattern.text + 1;
        if (!valgrind_own_family(pattern, sees))
            return MATCH_NO;
        return is_anywhere ? MATCH_YES : MATCH_UNTOLD;
    }
    if (!frame->object)
        return MATCH_UNTOLD;
    bool matches = pattern_matches(pattern, frame->object->real_path, NULL);
    if (frame->is_same_build)
        return match_if(matches);
    g_autofree char *wanted = library_stem(pattern.text),
                    *found = library_stem(frame->object->name);
    return matches || (wanted && g_strcmp0(wanted, found) == 0) ? MATCH_UNTOLD : MATCH_NO;
}

/* Valgrind counts only real frames here, and takes the innermost line of each. */
static ReportMatch match_source(const Frame *wanted, const LoggedReport *report, unsigned position)
{
    unsigned at = 0;
    for (unsigned real = 0; real < position && at < report->depth; at++)
        real += !report->frames[at]->is_inlined;
    if (at == report->depth)
        return report->gaps & GAP_CUT_LOG ? MATCH_UNTOLD : MATCH_NO;
    const LogFrame *frame = report->frames[at];
    if (!frame->source)
        return frame->module || frame->is_unmapped ? MATCH_NO : MATCH_UNTOLD;
    if (wanted->source_line && wanted->source_line != frame->line)
        return MATCH_NO;
    /* --fullpath-after prints the directory, which a rule does not see. */
    Pattern pattern = frame_pattern(wanted);
    bool matches_base = pattern_matches(pattern, path_base(frame->source), NULL);
    bool matches_whole = pattern_matches(pattern, frame->source, NULL);
    if (matches_base == matches_whole || g_path_is_absolute(frame->source))
        return match_if(matches_base);
    return frame->module ? match_if(matches_whole) : MATCH_UNTOLD;
}

bool may_match_below_main(const Frame *frame)
{
    static const char *const names[] = {
        "(below main)", "__libc_start_call_main", "_start",
        "???",          "__libc_start_main",      "__libc_start_main@@GLIBC_2.34"};
    for (size_t i = 0; frame->kind == FRAME_FUN && i < G_N_ELEMENTS(names); i++)
        if (pattern_matches(frame_pattern(frame), names[i], NULL))
            return true;
    return frame->kind == FRAME_OBJ &&
           (strstr(frame->pattern, "libc") || !strstr(frame->pattern, "lib"));
}

static bool ends_in(const LoggedReport *report, const char *function)
{
    return g_strcmp0(report->frames[report->depth - 1]->function, function) == 0;
}

/* How many frames the runtime may have seen after the last that the log shows. */
static unsigned count_hidden(const Rule *rule, const LoggedReport *report)
{
    if (report->gaps & GAP_CUT_LOG)
        return rule->depth;
    return ends_in(report, "main") || ends_in(report, "(below main)") ? FRAMES_BELOW_MAIN : 0;
}

static ReportMatch match_hidden(const Frame *frame, const LoggedReport *report, unsigned position)
{
    if (report->gaps & GAP_CUT_LOG)
        return MATCH_UNTOLD;
    if (position > report->depth || !ends_in(report, "main") || frame->kind != FRAME_FUN ||
        position >= DEFAULT_NUM_CALLERS)
        return may_match_below_main(frame) ? MATCH_UNTOLD : MATCH_NO;
    return match_if(pattern_matches(frame_pattern(frame), "(below main)", NULL));
}

ReportMatch valgrind_match_frame(const Rule *rule, const Frame *frame, const LoggedReport *report,
                                 unsigned position)
{
    if (position >= report->depth)
        return match_hidden(frame, report, position);
    if (frame->kind == FRAME_SRC)
        return match_source(frame, report, position);
    if (frame->kind == FRAME_OBJ)
        return match_object(frame_pattern(frame), frame_sees(rule, frame),
                            report_host(report, position));
    return match_function(frame_pattern(frame), report->frames[position]);
}

bool align_steps(const Alignment *alignment, unsigned *positions)
{
    /* As in a glob, going back to the last ellipsis alone is enough. */
    unsigned after_ellipsis = 0, resume = 0;
    for (unsigned step = 0, position = 0; step < alignment->steps;) {
        if (positions)
            positions[step] = position;
        if (alignment->is_ellipsis(step, alignment->data)) {
            after_ellipsis = ++step;
            resume = position;
        } else if (position < alignment->frames &&
                   alignment->fits(step, position, alignment->data)) {
            step++;
            position++;
        } else if (after_ellipsis && position < alignment->frames) {
            step = after_ellipsis;
            position = ++resume;
        } else {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Rule *rule;
    const LoggedReport *report;
    ReportMatch least;
    bool *has_untold;
} Attempt;

static bool is_rule_ellipsis(unsigned step, const void *data)
{
    return rule_frame(((const Attempt *)data)->rule, step)->kind == FRAME_ELLIPSIS;
}

static bool rule_frame_fits(unsigned step, unsigned position, const void *data)
{
    const Attempt *attempt = data;
    ReportMatch match = valgrind_match_frame(attempt->rule, rule_frame(attempt->rule, step),
                                             attempt->report, position);
    *attempt->has_untold |= match == MATCH_UNTOLD;
    return match >= attempt->least;
}

ReportMatch valgrind_match_stack(const Rule *rule, const LoggedReport *report)
{
    bool has_untold = false;
    Attempt attempt = {rule, report, MATCH_YES, &has_untold};
    Alignment alignment = {rule->depth, report->depth + count_hidden(rule, report),
                           is_rule_ellipsis, rule_frame_fits, &attempt};
    if (align_steps(&alignment, NULL))
        return MATCH_YES;
    attempt.least = MATCH_UNTOLD;
    return has_untold && align_steps(&alignment, NULL) ? MATCH_UNTOLD : MATCH_NO;
}

const char *valgrind_rule_type(const Rule *rule)
{
    if (strcmp(rule->type, "Value0") == 0)
        return "Cond";
    return strcmp(rule->type, "UnsafeZeroSize") == 0 ? "BadSize" : rule->type;
}

ReportMatch valgrind_match_report(const Rule *rule, const LoggedReport *report)
{
    bool is_of_kind = (rule->valgrind_tools & report->valgrind_tool) &&
                      strcmp(valgrind_rule_type(rule), report->type) == 0 &&
                      (!report_is_leak(report) || (rule->leak_kinds & report->leak_kind)) &&
                      g_strcmp0(rule->extra, report->extra) == 0;
    return is_of_kind ? valgrind_match_stack(rule, report) : MATCH_NO;
}
