/* The narrowest rule of a sanitizer's that hides a report and outlasts a rebuild. */
#include "rule_patterns.h"

#include "audit/names.h"
#include "frame_pattern.h"

#include <string.h>

/* A pattern hides all that happens below the function, which must not be other people's code. */
static bool can_name(const Logs *logs, const LogFrame *frame)
{
    g_auto(ParsedName) name = name_parse(log_frame_name(frame) ?: "");
    Role role = ROLE_BOTTOM;
    return frame_has_lasting_name(frame) && (*name.word || name.is_operator) &&
           !frame->detail->is_bottom && frame->origin != ORIGIN_RUNTIME &&
           frame->origin != ORIGIN_SYSTEM && !frame->detail->is_wrapper &&
           (frame->origin == ORIGIN_OWN || !frame->detail->calls_back) &&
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
        return function_pattern(first);
    if (first->detail->calls_back)
        return NULL;
    for (unsigned i = site + 1; i < report->depth && first->origin != ORIGIN_OWN; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->origin == ORIGIN_OWN)
            break;
        if (frame->origin == ORIGIN_LIBRARY && can_name(logs, frame))
            return function_pattern(frame);
    }
    for (unsigned i = site; i < report->depth && report->frames[i]->origin != ORIGIN_OWN; i++)
        if (report->frames[i]->origin == ORIGIN_LIBRARY && !report->frames[i]->detail->is_wrapper)
            return library_pattern(report->frames[i], PATTERN_SUBSTRING);
    return NULL;
}

/* The position below all the library's functions that could hand the project such a block too. */
static unsigned past_givers(const Logs *logs, const LoggedReport *report)
{
    unsigned past = report->site, own = first_own_position(report, past, report->depth);
    for (unsigned i = past; report_is_leak(report) && i + 1 < own; i++) {
        const LogFrame *frame = report->frames[i];
        if ((i == past && frame_gives_block(frame)) ||
            (g_hash_table_contains(logs->imports, frame->symbol ?: "") &&
             frame_may_give_block(frame)))
            past = i + 1;
    }
    return past;
}

/* A rule of UBSan's sees only the check's own frame, and its file. */
static char *check_pattern(const LoggedReport *report)
{
    char *pattern = report->depth > 0 ? function_pattern(report->frames[report->tested]) : NULL;
    const char *file = report->global ? report->global->source : NULL;
    if (pattern || !file)
        return pattern;
    return literal_pattern(strchr(file, '/') ? "/" : "^", path_base(file), "$");
}

/* TSan kills a process that unloads a library which such a rule names. */
static bool stays_loaded(const Scope *scope, const Object *library)
{
    FOR_EACH (const Object, object, scope->objects)
        if (g_ptr_array_find(object->needs, library, NULL))
            return true;
    return false;
}

/* A rule for a library in any frame would hide the races of all the code that its threads run. */
static char *race_pattern(const Logs *logs, const LoggedReport *report, const char **type)
{
    const LogFrame *site = report->frames[report->site];
    if (report->site == 0) {
        *type = "race_top";
        return frame_has_lasting_name(site) ? function_pattern(site)
                                            : library_pattern(site, PATTERN_SUBSTRING);
    }
    if (can_name(logs, site))
        return function_pattern(site);
    if (!report_is_from_uninstrumented(report) || !stays_loaded(logs->context.scope, site->object))
        return NULL;
    *type = "called_from_lib";
    return library_pattern(site, PATTERN_SUBSTRING);
}

char *sanitizer_pattern(const Logs *logs, const LoggedReport *report, const char **type)
{
    unsigned site = report->site;
    if (strchr(*type, ' '))
        return NULL;
    if (tool_dialect(report->tool)->reports_checks)
        return check_pattern(report);
    if (strcmp(*type, "odr_violation") == 0)
        return report->global ? literal_pattern("^", report->global->function, "$") : NULL;
    /* One pattern cannot keep to the project's call, and would hide its other calls' faults. */
    if (site == report->depth || (report->doubt && report->fault == ORIGIN_UNKNOWN))
        return NULL;
    if (report_is_race(report))
        return race_pattern(logs, report, type);
    char *pattern = stack_pattern(logs, report, past_givers(logs, report));
    if (pattern && *pattern == '/' && strcmp(*type, "interceptor_via_fun") == 0)
        *type = "interceptor_via_lib";
    return pattern;
}
