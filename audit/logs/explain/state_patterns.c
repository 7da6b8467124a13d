/*
 * The rule for the blocks that a library still points to at exit. It names only the objects at the
 * top of the stack, and more of them than stand above a block that the project asks the library
 * for.
 */
#include "rule_patterns.h"

#include "audit/allocators.h"
#include "audit/names.h"
#include "frame_pattern.h"

enum {
    MOST_STATE_FRAMES = 4, /* in libraries; a rule with more lasts no better than one for a site */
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

/* By the project's declaration, or else by its name. What takes nothing gives a singleton. */
static bool is_for_asking(const Logs *logs, const char *symbol)
{
    unsigned declared = GPOINTER_TO_UINT(g_hash_table_lookup(logs->imports, symbol));
    if ((declared & GIVES_BLOCK) && (declared & TAKES_ANYTHING))
        return true;
    g_auto(ParsedName) name = name_parse(symbol);
    return hands_block_on(symbol, &logs->context.project, WRAPPERS_LIKELY) ||
           name_holds_allocator(name.word) || name_suggests_utility(name.word);
}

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
            is_for_asking(finder->logs, symbol->name)) {
            unsigned calls = calls_to_allocator(finder, library, symbol->address);
            most = MAX(most, calls);
        }
    return most;
}

/* The real frames that a rule needs from this one on, if it is to spare `spared` of them too. */
static unsigned state_depth(PatternFinder *finder, const LogFrame *keeper, unsigned spared)
{
    const char *library = logs_string(finder->logs, log_frame_library(keeper));
    unsigned depth = GPOINTER_TO_UINT(g_hash_table_lookup(finder->state_depths, library));
    if (!depth)
        depth = depth_of_allocators(finder, keeper->object) + 1;
    depth = MAX(MIN(depth, MOST_STATE_FRAMES), spared + 1);
    g_hash_table_insert(finder->state_depths, (void *)library, GUINT_TO_POINTER(depth));
    return depth;
}

void measure_own_state(PatternFinder *finder)
{
    FOR_EACH (const LoggedReport, report, finder->logs->reports) {
        const LogFrame *keeper = report->fault == ORIGIN_OWN ? keeper_frame(report) : NULL;
        if (!keeper)
            continue;
        unsigned own = first_own_position(report, 0, report->depth), above = 0;
        for (unsigned i = keeper_position(report); i < own; i++)
            above += !report->frames[i]->is_inlined;
        state_depth(finder, keeper, above);
    }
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

/* No "..." stands next to a library, since the project's callbacks would fit there. */
char *state_pattern(PatternFinder *finder, const LoggedReport *report)
{
    if (!report_keeper(report))
        return NULL;
    unsigned position = keeper_position(report);
    g_autoptr(GString) lines = g_string_new(position > 1 ? "fun:*\n...\n" : "fun:*\n");
    if (position > 1 && !append_library(lines, report, position - 1))
        return NULL;
    for (unsigned left = state_depth(finder, keeper_frame(report), 0); left > 0; position++) {
        if (position + 1 < report->depth && report->frames[position + 1]->origin == ORIGIN_OWN &&
            left > 1)
            return append_entry(lines, report, position) ? g_strdup(lines->str) : NULL;
        if (!append_library(lines, report, position))
            return NULL;
        /* No request of the project's passes through the C library and back. */
        if (frame_is_in_runtime_or_libc(report_host(report, position)))
            break;
        left -= !report->frames[position]->is_inlined;
    }
    return g_strdup(lines->str);
}
