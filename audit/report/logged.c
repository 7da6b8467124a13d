#include "output.h"
#include "wording.h"

#include "audit/checks.h"

#include <string.h>

enum {
    LONGEST_NAME = 100, /* of a function, in bytes; a template's can take pages */
    RULE_COLUMN = 44,   /* at most; a longer line pushes its neighbour along */
    FRAMES_AROUND = 6,  /* shown above and below what differs */
    FRAMES_OF_STACK = 30,
};

static void append_name(GString *out, const char *name)
{
    g_autofree char *start = shortened(name, LONGEST_NAME), *safe = printable(start);
    g_string_append(out, safe);
}

/* "grow (pool.c:7)", or "??? (libpool.so)". */
static void append_frame(GString *out, const LogFrame *frame)
{
    g_autoptr(GString) demangled = g_string_new(NULL);
    const char *name = frame->lost_name ?: log_frame_name(frame),
               *library = log_frame_library(frame);
    if (!frame->function && name && demangle(name, demangled) >= DEMANGLE_PLAIN)
        name = demangled->str;
    append_name(out, name ?: "???");
    g_string_append(out, " (");
    append_name(out, frame->source ? path_base(frame->source) : library ?: "no module");
    if (frame->source && frame->line)
        g_string_append_printf(out, ":%u", frame->line);
    g_string_append(out, frame->is_inlined ? ", inlined)" : ")");
}

char *frame_in_words(const LogFrame *frame)
{
    GString *out = g_string_new(NULL);
    append_frame(out, frame);
    return g_string_free(out, false);
}

char *report_in_words(const LoggedReport *report)
{
    const LogFrame *site = report->cause->site;
    const LogFrame *landmark = site && !log_frame_name(site) ? report_landmark(report) : NULL;
    GString *out = g_string_new(NULL);
    append_name(out, report->title);
    if (report->extra)
        append_name(g_string_append(out, ", "), report->extra);
    if (report->cause->keeper) {
        append_name(g_string_append(out, " blocks that "), report->cause->keeper);
        g_string_append(out, " keeps");
    } else if (site && site == report->global && site->source) {
        append_name(g_string_append(out, " at "), site->source);
        g_string_append_printf(out, ":%u", site->line);
    } else if (site && site == report->global) {
        append_name(g_string_append(out, " of "), site->function ?: log_frame_library(site) ?: "???");
    } else if (site) {
        append_frame(g_string_append(out, " in "), site);
        if (site->source && log_frame_library(site))
            append_name(g_string_append(out, " of "), log_frame_library(site));
        if (landmark)
            append_name(g_string_append(out, " under "), log_frame_name(landmark));
    }
    return g_string_free(out, false);
}

char *share_in_words(const CauseShare *share)
{
    const Cause *cause = share->first->cause;
    GString *out = g_string_new(cause->origin == ORIGIN_OWN ? "the program's own: " : "");
    g_autofree char *what = report_in_words(share->first);
    g_string_append_printf(out, "%s; %" G_GUINT64_FORMAT " report%s", what, share->count,
                           plural(share->count));
    if (share->indirect > 0 && share->indirect < share->count)
        g_string_append_printf(out, " (%" G_GUINT64_FORMAT " indirect)", share->indirect);
    if (share->bytes)
        g_string_append_printf(out, ", %" G_GUINT64_FORMAT " byte%s", share->bytes,
                               plural(share->bytes));
    return g_string_free(out, false);
}

char *report_place(const LoggedReport *report)
{
    g_autofree char *path = printable(report->log);
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, path, report->log_line);
}

char *report_stack(const LoggedReport *report)
{
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(report->depth, FRAMES_OF_STACK); i++)
        append_frame(g_string_append(out, i > 0 ? "\n" : ""), report->frames[i]);
    return g_string_free(out, false);
}

/* ---- Side by side ---- */

typedef struct {
    const NearMiss *miss;
    GString *out;
    GPtrArray *lines; /* char *: the rule's frames */
    unsigned width;
} Columned;

static void append_left(Columned *table, const char *text, const char *mark)
{
    unsigned width = printable_width(text);
    g_string_append_printf(table->out, "%s%*s %s", text,
                           (int)(table->width - MIN(width, table->width)), "", mark);
}

/* Rows that put the rule's frames and the report's next to each other, from these two on. */
static void append_rows(Columned *table, FrameRange rule, FrameRange stack, const char *mark)
{
    for (; rule.start < rule.end || stack.start < stack.end; rule.start++, stack.start++) {
        g_string_append_c(table->out, '\n');
        append_left(table, rule.start < rule.end ? table->lines->pdata[rule.start] : "", mark);
        if (stack.start < stack.end)
            append_frame(g_string_append_c(table->out, ' '),
                         table->miss->report->frames[stack.start]);
        while (g_str_has_suffix(table->out->str, " "))
            g_string_truncate(table->out, table->out->len - 1);
    }
}

char *miss_side_by_side(const NearMiss *miss)
{
    const Rule *rule = miss->rule;
    const LoggedReport *report = miss->report;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Columned table = {miss, g_string_new(NULL), lines, (unsigned)strlen("the rule")};
    for (unsigned i = 0; i < rule->depth; i++) {
        g_autofree char *line = rule_file_slice(rule->file, rule_frame(rule, i)->line);
        GString *shown = g_string_new(NULL);
        append_name(shown, line);
        table.width = CLAMP(printable_width(shown->str), table.width, RULE_COLUMN);
        g_ptr_array_add(lines, g_string_free(shown, false));
    }
    g_autofree char *place = report_place(report);
    append_left(&table, "the rule", " ");
    g_string_append_printf(table.out, " the report, at %s", place);

    FrameRange in_rule = miss->in_rule, in_report = miss->in_report;
    unsigned top = in_report.start - MIN(in_report.start, MAX(in_rule.start, FRAMES_AROUND));
    unsigned end = in_report.start < report->depth ? report->depth : report->frame_count;
    if (top > 0) {
        g_string_append_c(table.out, '\n');
        append_left(&table, "", " ");
        g_string_append_printf(table.out, " (%u frame%s above)", top, plural(top));
    }
    append_rows(&table, (FrameRange){0, in_rule.start}, (FrameRange){top, in_report.start}, " ");
    append_rows(&table, in_rule, in_report, "*");
    unsigned below = MAX(rule->depth - in_rule.end + 1, FRAMES_AROUND);
    append_rows(&table, (FrameRange){in_rule.end, rule->depth},
                (FrameRange){in_report.end, MIN(end, in_report.end + below)}, " ");
    return g_string_free(table.out, false);
}

char *finding_table(const Finding *finding)
{
    return finding->check == &check_near_miss ? miss_side_by_side(finding->reason.miss) : NULL;
}
