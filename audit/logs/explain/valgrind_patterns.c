/* The narrowest rule of Valgrind's that hides a report and outlasts a rebuild. */
#include "rule_patterns.h"

#include "audit/names.h"
#include "audit/words.h"
#include "frame_pattern.h"

#include <string.h>

static bool append_lines(GString *lines, const LoggedReport *report, unsigned start, unsigned end)
{
    for (unsigned i = start; i < end; i++)
        if (!append_valgrind_line(lines, report->frames[i]))
            return false;
    return true;
}

/* C++'s templates are the system's code too, but stand in their users' objects. */
static bool is_in_system_library(const LogFrame *frame)
{
    return frame->origin == ORIGIN_RUNTIME ||
           (frame->origin == ORIGIN_SYSTEM && !frame->is_inlined &&
            (!log_frame_library(frame) || frame_is_in_runtime_or_libc(frame)) &&
            !name_is_mangled(frame->symbol ?: "_Z"));
}

/*
 * The frames between the top and the site. A wrapper may become a jump, and the insides of the C
 * library change with each version, so "..." stands for them where it can hide nothing else.
 */
static bool append_middle(GString *lines, PatternFinder *finder, const LoggedReport *report,
                          unsigned site)
{
    const LogFrame *entry = report->frames[site - 1];
    if (report->frames[site]->origin == ORIGIN_SYSTEM) {
        bool is_bridged =
            site > 2 && report->frames[1]->is_inlined && frame_has_lasting_name(entry);
        g_string_append(lines, is_bridged ? "...\n" : "");
        return append_lines(lines, report, is_bridged ? site - 1 : 1, site);
    }
    if (site > 1 &&
        (is_in_system_library(entry) || (entry->origin == ORIGIN_SYSTEM && !entry->function))) {
        g_string_append(lines, site > 2 ? "...\n" : "");
        return append_valgrind_line(lines, entry);
    }
    AllocatorPaths paths = report_is_leak(report) && frame_has_lasting_name(report->frames[site])
                               ? paths_to_allocators(finder, report, site)
                               : PATHS_MANY;
    if (site == 1 ? paths == PATHS_THROUGH_JUMP : paths != PATHS_MANY) {
        g_string_append(lines, "...\n");
        return true;
    }
    const FrameDetail *detail = entry->detail;
    bool is_general =
        site > 2 && frame_has_lasting_name(entry) &&
        (detail->is_wrapper || detail->is_utility || entry->origin != report->frames[site]->origin);
    g_string_append(lines, is_general ? "...\n" : "");
    return append_lines(lines, report, is_general ? site - 1 : 1, site);
}

/*
 * A site without a name is pinned down by the first frame below it that has one. `*last` comes to
 * be the position of the last frame that is written.
 */
static bool append_unnamed_site(GString *lines, const LoggedReport *report, unsigned *last)
{
    unsigned site = report->site, anchor = site;
    bool has_object = false, is_one_object = true;
    const char *library = log_frame_library(report->frames[site]);
    for (; anchor < report->depth; anchor++) {
        const LogFrame *frame = report->frames[anchor];
        is_one_object &= library && g_strcmp0(log_frame_library(frame), library) == 0;
        if (frame_has_lasting_name(frame) && frame->origin != ORIGIN_SYSTEM)
            break;
        has_object |= frame->origin == ORIGIN_LIBRARY;
    }
    bool is_anchored = anchor < report->depth;
    while (!is_anchored && anchor > site && report->frames[anchor - 1]->origin != ORIGIN_LIBRARY)
        anchor--;
    *last = MIN(anchor, report->depth - 1);
    return (has_object ||
            (is_anchored && (is_one_object || !report->frames[anchor]->detail->is_bottom))) &&
           append_lines(lines, report, site, *last + 1);
}

/*
 * The project can misuse a library's function, or lose what it returns. The position of the last
 * frame that a rule needs in order to spare that, if it has those down to `last`.
 */
static unsigned last_needed(const LoggedReport *report, unsigned last)
{
    unsigned own = first_own_position(report, report->site, report->depth);
    if (own <= last || last + 1 == report->depth)
        return last;
    bool has_caller = own < report->depth;
    /* The project may have stored the value through another function. */
    if (has_caller && (report->fault == ORIGIN_UNKNOWN || report_lacks_origin(report)))
        return own;
    if (!report_is_leak(report))
        return first_without_input(report, last, has_caller ? own : last + 1);
    unsigned end = has_caller ? MIN(own, last + MOST_UNDESCRIBED_HANDS + 1) : last + 1;
    while (last < end && report->frames[last]->origin == ORIGIN_LIBRARY &&
           report->frames[last]->object && frame_may_give_block(report->frames[last]))
        last++;
    return last;
}

/* Of many, the first and the last two stay: what lies between changes with each release. */
static bool append_callers(GString *lines, const LoggedReport *report, unsigned written)
{
    unsigned last = last_needed(report, written), next = written + 1;
    if (last < next)
        return true;
    if (last > next + 2 && !report_is_leak(report)) {
        if (!append_lines(lines, report, next, next + 1))
            return false;
        g_string_append(lines, "...\n");
        next = last - 1;
    }
    return append_lines(lines, report, next, last) &&
           append_valgrind_site(lines, report->frames[last]);
}

/* Valgrind reads only so many lines. Those must be exact, and name a place in a library. */
static bool cut_to_depth(GString *lines, const LoggedReport *report)
{
    const char *end = lines->str;
    for (unsigned i = 0; i < DEFAULT_NUM_CALLERS && *end; i++)
        end = strchr(end, '\n') + 1;
    if (!*end)
        return true;
    g_string_truncate(lines, (size_t)(end - lines->str));
    return report->frames[report->site]->origin == ORIGIN_LIBRARY &&
           report->frames[MIN(report->depth, DEFAULT_NUM_CALLERS) - 1]->origin == ORIGIN_LIBRARY &&
           !g_str_has_suffix(lines->str, "...\n");
}

char *valgrind_pattern(PatternFinder *finder, const LoggedReport *report)
{
    unsigned site = report->site, last = site;
    if (site == report->depth)
        return NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    /* A compiler turns malloc and memset into calloc, and realloc of nothing into malloc. */
    const char *top = report->frames[0]->symbol;
    if (site > 0 && report_is_leak(report) && top && words_hold("malloc calloc realloc", top))
        g_string_append(lines, "fun:*alloc\n");
    else if (site > 0 && !append_valgrind_line(lines, report->frames[0]))
        return NULL;
    if (site > 0 && !append_middle(lines, finder, report, site))
        return NULL;
    const LogFrame *frame = report->frames[site];
    bool is_whole = (frame_has_lasting_name(frame) ? append_valgrind_site(lines, frame)
                                                   : append_unnamed_site(lines, report, &last)) &&
                    append_callers(lines, report, last) && cut_to_depth(lines, report);
    return is_whole ? g_string_free(g_steal_pointer(&lines), false) : NULL;
}
