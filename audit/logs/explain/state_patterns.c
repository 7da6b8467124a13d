/*
 * The rule for the blocks that a library still points to at exit. It names only the objects at the
 * top of the stack, and more of them than stand above a block that the project asks for.
 */
#include "rule_patterns.h"

#include "audit/allocators.h"
#include "audit/names.h"
#include "frame_pattern.h"

enum {
    /* In libraries. Most handles have a block with fewer above it. */
    USUAL_STATE_FRAMES = 4,
    /* So do nearly all. More would not fit, with the inlined ones, into Valgrind's twelve. */
    MOST_STATE_FRAMES = 8,
    /* Each length of a shorter stack takes a rule. Past the usual depth, no more are worth it. */
    MOST_STATE_RULES = 8,
};

/* Of the first frame in the library that asked for the block; the depth if none did. */
static unsigned keeper_position(const LoggedReport *report)
{
    unsigned position = 1;
    while (position < report->depth && frame_is_in_runtime_or_libc(report_host(report, position)))
        position++;
    return MIN(position, report->depth);
}

/* NULL unless the block is still reachable, and a library asked for it. */
static const LogFrame *keeper_frame(const LoggedReport *report)
{
    unsigned keeper = report->leak_kind == LEAK_REACHABLE ? keeper_position(report) : report->depth;
    bool is_kept = keeper < report->depth && report->frames[keeper]->origin != ORIGIN_OWN;
    const LogFrame *host = is_kept ? report_host(report, keeper) : NULL;
    return host && strstr(log_frame_library(host) ?: "", ".so") ? host : NULL;
}

const char *report_keeper(const LoggedReport *report)
{
    const LogFrame *keeper = report->fault == ORIGIN_LIBRARY ? keeper_frame(report) : NULL;
    return keeper ? log_frame_library(keeper) : NULL;
}

/* ---- How deep a block that the project asks for may lie ---- */

/* The most calls from the function to an allocator. A call through a pointer may lead anywhere. */
static unsigned calls_to_allocator(PatternFinder *finder, const Object *library, uint64_t address)
{
    unsigned most = 0;
    Role role = ROLE_BOTTOM;
    FOR_EACH (const Reached, next,
              call_walker_reach(finder->walker, library, address, MOST_STATE_FRAMES))
        if (!next->name)
            return MOST_STATE_FRAMES;
        else if (known_function_role(next->name, &(ProjectCode){0}, &role) && role <= ROLE_WRAPPER)
            most = MAX(most, next->hops);
    return most;
}

/* By the library's exported allocators and constructors. */
static unsigned depth_of_allocators(PatternFinder *finder, const Object *library)
{
    const LogContext *context = &finder->logs->context;
    g_autoptr(Reader) reader = library ? reader_open(context->scope, (Object *)library) : NULL;
    if (!reader)
        return MOST_STATE_FRAMES;
    unsigned most = 0;
    g_autoptr(GArray) symbols = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, symbols)
        if (most + 1 < MOST_STATE_FRAMES && symbol->kind == SYMBOL_FUNCTION &&
            function_is_maker(finder->logs, symbol->name)) {
            unsigned calls = calls_to_allocator(finder, library, symbol->address);
            most = MAX(most, calls);
        }
    return most;
}

/* ---- The pattern ---- */

static bool append_library(GString *lines, const LoggedReport *report, unsigned position)
{
    g_autofree char *library =
        position < report->depth && report->frames[position]->origin != ORIGIN_OWN
            ? library_pattern(report_host(report, position), PATTERN_GLOB)
            : NULL;
    if (library)
        g_string_append_printf(lines, "obj:%s\n", library);
    return library != NULL;
}

/* A stack that is as short as a request's is told by the function that the project calls. */
static bool append_entry(GString *lines, const LoggedReport *report, unsigned position)
{
    const LogFrame *entry = report->frames[position];
    /* Below wildcards, a function that runs other people's code would be too broad. */
    return !entry->detail->is_dispatcher && append_valgrind_site(lines, entry) &&
           ((frame_has_lasting_name(entry) && !frame_may_give_block(entry)) ||
            append_valgrind_site(lines, report->frames[position + 1]));
}

/* Is nothing below the function the project's: neither a block that it gives, nor a callback's? */
static bool keeps_all_to_itself(PatternFinder *finder, const LogFrame *entry)
{
    return entry->detail->address && frame_has_lasting_name(entry) &&
           !frame_may_give_block(entry) && !runs_callbacks(finder, entry) &&
           !may_lead_to_callbacks(finder, entry);
}

/* For `depth` real frames in libraries. The project's callbacks would fit a "..." between them. */
static char *pattern_of_depth(PatternFinder *finder, const LoggedReport *report, unsigned depth)
{
    unsigned position = keeper_position(report);
    unsigned own = first_own_position(report, position, report->depth);
    g_autoptr(GString) lines = g_string_new(position > 1 ? "fun:*\n...\n" : "fun:*\n");
    if (position > 1 && !append_library(lines, report, position - 1))
        return NULL;
    for (; depth > 0; position++) {
        if (position + 1 == own && own < report->depth && depth > 1) {
            if (keeps_all_to_itself(finder, report->frames[position]))
                g_string_assign(lines, "fun:*\n...\n");
            return append_entry(lines, report, position) ? g_strdup(lines->str) : NULL;
        }
        if (!append_library(lines, report, position))
            return NULL;
        /* No request of the project's passes through the C library and back. */
        if (frame_is_in_runtime_or_libc(report_host(report, position)))
            break;
        depth -= !report->frames[position]->is_inlined;
    }
    return g_strdup(lines->str);
}

/* ---- The depth of a library's rules ---- */

static const char *keeper_name(const PatternFinder *finder, const LogFrame *keeper)
{
    return logs_string(finder->logs, log_frame_library(keeper));
}

static unsigned state_depth(const PatternFinder *finder, const LogFrame *keeper)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(finder->state_depths, keeper_name(finder, keeper)));
}

static void deepen(PatternFinder *finder, const LogFrame *keeper, unsigned depth)
{
    g_hash_table_insert(finder->state_depths, (void *)keeper_name(finder, keeper),
                        GUINT_TO_POINTER(MAX(depth, state_depth(finder, keeper))));
}

static bool takes_few_rules(PatternFinder *finder, const GPtrArray *reports, unsigned depth)
{
    g_autoptr(GHashTable) patterns = STRING_TABLE(NULL);
    unsigned unshared = 0;
    FOR_EACH (const LoggedReport, report, reports) {
        char *pattern = pattern_of_depth(finder, report, depth);
        if (pattern)
            g_hash_table_add(patterns, pattern);
        unshared += !pattern;
        if (g_hash_table_size(patterns) + unshared > MOST_STATE_RULES)
            return false;
    }
    return true;
}

void measure_state(PatternFinder *finder, const GPtrArray *reports)
{
    g_autoptr(GHashTable) by_keeper = lists_by_pointer();
    FOR_EACH (const LoggedReport, report, reports)
        if (report_keeper(report))
            lists_add(by_keeper, keeper_name(finder, keeper_frame(report)), report);
    FOR_EACH (const LoggedReport, report, reports) {
        const LogFrame *keeper = report_keeper(report) ? keeper_frame(report) : NULL;
        if (!keeper || state_depth(finder, keeper))
            continue;
        const GPtrArray *state = g_hash_table_lookup(by_keeper, keeper_name(finder, keeper));
        unsigned depth = MIN(depth_of_allocators(finder, keeper->object) + 1, MOST_STATE_FRAMES);
        while (depth > USUAL_STATE_FRAMES && !takes_few_rules(finder, state, depth))
            depth--;
        deepen(finder, keeper, depth);
    }
    /* Whatever that costs, they spare the logged blocks that are or may be the project's. */
    FOR_EACH (const LoggedReport, report, finder->logs->reports) {
        const LogFrame *keeper = report->fault != ORIGIN_LIBRARY ? keeper_frame(report) : NULL;
        unsigned own = keeper ? first_own_position(report, 0, report->depth) : report->depth;
        if (own < report->depth)
            deepen(finder, keeper, count_real_frames(report, keeper_position(report), own) + 1);
    }
}

char *state_pattern(PatternFinder *finder, const LoggedReport *report)
{
    return report_keeper(report)
               ? pattern_of_depth(finder, report, state_depth(finder, keeper_frame(report)))
               : NULL;
}
