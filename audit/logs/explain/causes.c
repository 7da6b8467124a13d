/* Groups the reports by cause: by the narrowest rule that would hide them and outlast a rebuild. */
#include "complete.h"

#include "audit/names.h"
#include "audit/words.h"
#include "ellipsis.h"
#include "frame_pattern.h"

#include <string.h>

typedef struct {
    Logs *logs;
    CallWalker *walker;
    GHashTable *paths; /* a site and the frame above it, to their Paths */
} Finder;

/* ---- Valgrind ---- */

/* PATHS_MANY wherever a "..." above the site could take in more than it allocates itself. */
static Paths paths_of_site(Finder *finder, const LoggedReport *report, unsigned position)
{
    const LogFrame *site = report->frames[position];
    Role role = ROLE_BOTTOM;
    if (!report_is_leak(report) || !frame_has_lasting_name(finder->logs, site) ||
        frame_detail(finder->logs, site)->is_caller)
        return PATHS_MANY;
    const void *pair[] = {site, report->frames[position - 1]};
    g_autoptr(GBytes) key = g_bytes_new(pair, sizeof pair);
    void *answer = NULL;
    if (!g_hash_table_lookup_extended(finder->paths, key, NULL, &answer)) {
        answer = GUINT_TO_POINTER(
            known_function_role(site->symbol ?: "", &(ProjectCode){0}, &role)
                ? PATHS_MANY
                : paths_to_allocators(finder->logs, finder->walker, report, position));
        g_hash_table_insert(finder->paths, g_steal_pointer(&key), answer);
    }
    return GPOINTER_TO_UINT(answer);
}

static bool append_lines(GString *lines, const Logs *logs, const LoggedReport *report,
                         unsigned start, unsigned end)
{
    for (unsigned i = start; i < end; i++)
        if (!append_valgrind_line(lines, logs, report->frames[i]))
            return false;
    return true;
}

static bool is_in_system_library(const LogFrame *frame)
{
    const char *library = log_frame_library(frame);
    return frame->origin == ORIGIN_RUNTIME ||
           (frame->origin == ORIGIN_SYSTEM && !frame->is_inlined &&
            (!library || is_system_library(&(Object){.name = (char *)library})) &&
            !name_is_mangled(frame->symbol ?: "_Z"));
}

/*
 * The frames between the top and the site. A wrapper may become a jump, and the insides of the C
 * library change with each version, so "..." stands for them where it can hide nothing else.
 */
static bool append_middle(GString *lines, Finder *finder, const LoggedReport *report, unsigned site)
{
    const Logs *logs = finder->logs;
    const LogFrame *entry = report->frames[site - 1];
    if (report->frames[site]->origin == ORIGIN_SYSTEM)
        return append_lines(lines, logs, report, 1, site);
    if (site > 1 &&
        (is_in_system_library(entry) || (entry->origin == ORIGIN_SYSTEM && !entry->function))) {
        g_string_append(lines, site > 2 ? "...\n" : "");
        return append_valgrind_line(lines, logs, entry);
    }
    Paths paths = paths_of_site(finder, report, site);
    if (site == 1 ? paths == PATHS_THROUGH_JUMP : paths != PATHS_MANY) {
        g_string_append(lines, "...\n");
        return true;
    }
    const FrameDetail *detail = frame_detail(logs, entry);
    bool is_general = site > 2 && (detail->is_wrapper || detail->is_utility) &&
                      frame_has_lasting_name(logs, entry);
    g_string_append(lines, is_general ? "...\n" : "");
    return append_lines(lines, logs, report, is_general ? site - 1 : 1, site);
}

/* A site without a name is pinned down by the first frame below it that has one. */
static bool append_unnamed_site(GString *lines, const Logs *logs, const LoggedReport *report,
                                unsigned site)
{
    unsigned anchor = site;
    bool has_object = false, is_one_object = true;
    const char *library = log_frame_library(report->frames[site]);
    for (; anchor < report->depth; anchor++) {
        const LogFrame *frame = report->frames[anchor];
        is_one_object &= library && g_strcmp0(log_frame_library(frame), library) == 0;
        if (frame_has_lasting_name(logs, frame) && frame->origin != ORIGIN_SYSTEM)
            break;
        has_object |= frame->origin == ORIGIN_LIBRARY;
    }
    if (anchor == report->depth) {
        while (anchor > site && report->frames[anchor - 1]->origin != ORIGIN_LIBRARY)
            anchor--;
        return has_object &&
               append_lines(lines, logs, report, site, MIN(anchor + 1, report->depth));
    }
    return append_lines(lines, logs, report, site, anchor + 1) &&
           (has_object || is_one_object || !frame_is_bottom(report->frames[anchor]));
}

static unsigned count_lines(const char *text)
{
    unsigned count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static char *valgrind_pattern(Finder *finder, const LoggedReport *report, unsigned site)
{
    const Logs *logs = finder->logs;
    g_autoptr(GString) lines = g_string_new(NULL);
    /* A compiler turns malloc and memset into calloc, and realloc of nothing into malloc. */
    const char *top = report->frames[0]->symbol;
    if (site > 0 && report_is_leak(report) && top && words_hold("malloc calloc realloc", top))
        g_string_append(lines, "fun:*alloc\n");
    else if (site > 0 && !append_valgrind_line(lines, logs, report->frames[0]))
        return NULL;
    if (site > 0 && !append_middle(lines, finder, report, site))
        return NULL;
    const LogFrame *frame = report->frames[site];
    if (frame_has_lasting_name(logs, frame) ? !append_valgrind_site(lines, logs, frame)
                                            : !append_unnamed_site(lines, logs, report, site))
        return NULL;
    /* Valgrind would read no more, so the lines that it does read must name a place. */
    while (count_lines(lines->str) > DEFAULT_NUM_CALLERS) {
        if (frame->origin != ORIGIN_LIBRARY || frame_has_lasting_name(logs, frame) ||
            site >= DEFAULT_NUM_CALLERS)
            return NULL;
        g_string_truncate(
            lines,
            (size_t)(g_strrstr_len(lines->str, (gssize)lines->len - 1, "\n") - lines->str) + 1);
    }
    return g_string_free(g_steal_pointer(&lines), false);
}

/* ---- The sanitizers ---- */

/* A pattern hides all that happens below the function, which must not be other people's code. */
static bool can_name(const Logs *logs, const LogFrame *frame)
{
    g_auto(ParsedName) name = name_parse(log_frame_name(frame) ?: "");
    Role role = ROLE_BOTTOM;
    return frame_has_lasting_name(logs, frame) && (*name.word || name.is_operator) &&
           !frame_is_bottom(frame) && frame->origin != ORIGIN_RUNTIME &&
           frame->origin != ORIGIN_SYSTEM && !frame_detail(logs, frame)->is_wrapper &&
           !g_str_has_prefix(name.word, "_GLOBAL__") &&
           !known_function_role(name.word, &logs->context.project, &role);
}

/*
 * Where the site has no name, the function of a library's that it was reached through will do; and
 * failing that, the site's library. No caller in the program will: it leads to much else.
 */
static char *stack_pattern(const Logs *logs, const LoggedReport *report, unsigned site)
{
    const LogFrame *first = report->frames[site];
    if (can_name(logs, first))
        return function_pattern(logs, first);
    /* What main itself was handed can only be known by the function that made it. */
    if (first->origin == ORIGIN_OWN && site > 0 && can_name(logs, report->frames[site - 1]))
        return function_pattern(logs, report->frames[site - 1]);
    for (unsigned i = site + 1; i < report->depth && first->origin != ORIGIN_OWN; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->origin == ORIGIN_OWN)
            break;
        if (frame->origin == ORIGIN_LIBRARY && can_name(logs, frame))
            return function_pattern(logs, frame);
    }
    for (unsigned i = site; i < report->depth && report->frames[i]->origin != ORIGIN_OWN; i++)
        if (report->frames[i]->origin == ORIGIN_LIBRARY &&
            !frame_detail(logs, report->frames[i])->is_wrapper)
            return library_pattern(report->frames[i], PATTERN_SUBSTRING);
    return NULL;
}

/* A rule of UBSan's sees only the check's own frame, and its file. */
static char *check_pattern(const Logs *logs, const LoggedReport *report)
{
    char *pattern = report->depth > 0 ? function_pattern(logs, report->frames[0]) : NULL;
    const char *file = report->global ? report->global->source : NULL;
    if (pattern || !file)
        return pattern;
    return literal_pattern(strchr(file, '/') ? "/" : "^", path_base(file), "$");
}

static char *sanitizer_pattern(const Logs *logs, const LoggedReport *report, unsigned site,
                               const char **type)
{
    if (!**type || strchr(*type, ' '))
        return NULL;
    if (tool_dialect(report->tool)->reports_checks)
        return check_pattern(logs, report);
    if (strcmp(*type, "odr_violation") == 0)
        return report->global ? literal_pattern("^", report->global->function, "$") : NULL;
    if (site == report->depth)
        return NULL;
    const LogFrame *frame = report->frames[site];
    if (strcmp(*type, "race") == 0 && site == 0 && frame_has_lasting_name(logs, frame)) {
        *type = "race_top";
        return function_pattern(logs, frame);
    }
    char *pattern = stack_pattern(logs, report, site);
    if (pattern && *pattern == '/' && strcmp(*type, "interceptor_via_fun") == 0)
        *type = "interceptor_via_lib";
    return pattern;
}

/* ---- Grouping ---- */

static const Cause *find_cause(Finder *finder, GHashTable *causes, const LoggedReport *report,
                               unsigned site)
{
    Logs *logs = finder->logs;
    bool has_site = site < report->depth && strcmp(report->type, "odr_violation") != 0;
    Cause cause = {has_site ? report->frames[site] : report->global, .type = report->type};
    cause.origin = cause.site ? cause.site->origin : ORIGIN_UNKNOWN;
    g_autofree char *pattern = !tool_dialect(report->tool)->has_blocks
                                   ? sanitizer_pattern(logs, report, site, &cause.type)
                               : has_site ? valgrind_pattern(finder, report, site)
                                          : NULL;
    const LogFrame *place = cause.site ?: &(LogFrame){0};
    g_autofree char *key =
        g_strdup_printf("%u %u %u %s %s %s %s", report->tool, report->valgrind_tool, cause.origin,
                        *cause.type ? cause.type : report->title, report->extra ?: "",
                        pattern ? "=" : log_frame_library(place) ?: place->source ?: "",
                        pattern ?: log_frame_name(place) ?: "");
    Cause *known = g_hash_table_lookup(causes, key);
    if (known)
        return known;
    cause.pattern = logs_string(logs, pattern);
    cause.index = logs->causes->len;
    known = g_memdup2(&cause, sizeof cause);
    g_ptr_array_add(logs->causes, known);
    g_hash_table_insert(causes, g_steal_pointer(&key), known);
    return known;
}

void find_causes(Logs *logs, const unsigned *sites)
{
    g_autoptr(GPtrArray) named_sites = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        const LogFrame *site = sites[i] < report->depth ? report->frames[sites[i]] : NULL;
        if (site && log_frame_name(site) && g_hash_table_add(seen, (void *)site) &&
            (frame_detail(logs, site)->is_local || site->origin == ORIGIN_OWN))
            g_ptr_array_add(named_sites, (void *)site);
    }
    find_namesakes(logs, named_sites);

    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GHashTable) paths =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {logs, walker, paths};
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        report->cause = find_cause(&finder, causes, report, sites[i]);
        report->site = sites[i];
    }
}
