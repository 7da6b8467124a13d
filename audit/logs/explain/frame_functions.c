/* What DWARF says of the functions on the stacks: their source files and their signatures. */
#include "complete.h"

#include "audit/callees.h"

#include <string.h>

enum {
    MOST_PAGES = 64 /* of a function, in which an address is sought by its offset into the page */
};

/* Frames of one report, from `start` to the real frame that the others are inlined into. */
typedef struct {
    const LoggedReport *report;
    unsigned start, host;
    uint16_t page_offset;
} FrameRun;

static const LogFrame *host_of(const FrameRun *run)
{
    return run->report->frames[run->host];
}

static void add_run(GHashTable *by_object, const Logs *logs, const LoggedReport *report,
                    unsigned start, uint16_t page_offset)
{
    FrameRun run = {report, start, start, page_offset};
    while (host_of(&run)->is_inlined && run.host + 1 < report->frame_count + report->block_depth)
        run.host++;
    const Object *object = host_of(&run)->object;
    if (!frame_detail(logs, host_of(&run))->address || is_system_library(object) ||
        may_be_sanitizer_runtime(object))
        return;
    if (!g_hash_table_contains(by_object, object))
        g_hash_table_insert(by_object, (void *)object, g_array_new(false, false, sizeof run));
    g_array_append_val(g_hash_table_lookup(by_object, object), run);
}

static void visit_objects(Logs *logs, GHashTable *by_object,
                          void (*visit)(Logs *, Reader *, const GArray *, void *), void *data)
{
    const GPtrArray *objects = logs->context.scope->objects;
    FOR_EACH (Object, object, objects) {
        const GArray *runs = g_hash_table_lookup(by_object, object);
        g_autoptr(Reader) reader = runs ? reader_open(logs->context.scope, object) : NULL;
        if (reader)
            visit(logs, reader, runs, data);
    }
}

/* ---- Definitions ---- */

/* A log tells only where in its page an address lies. Returns how many it appends. */
static unsigned append_addresses(GArray *addresses, const Logs *logs, const FrameRun *run)
{
    const FrameDetail *host = frame_detail(logs, host_of(run));
    uint64_t offset = (run->page_offset - host->address) & PAGE_MASK;
    unsigned count = 0;
    for (; run->start < run->host && offset < host->size && count < MOST_PAGES; count++) {
        g_array_append_val(addresses, (uint64_t){host->address + offset});
        offset += PAGE_MASK + 1;
    }
    g_array_append_val(addresses, host->address);
    return count + 1;
}

static bool are_inlined_calls_of(const GArray *functions, const FrameRun *run)
{
    if (functions->len != run->host - run->start + 1)
        return false;
    for (unsigned i = run->start; i < run->host; i++) {
        const char *shown = run->report->frames[i]->function ?: "";
        const char *name = g_array_index(functions, DwarfFunction, i - run->start).name;
        if (strcmp(shown, UNKNOWN_INLINED) != 0 && !(name && strstr(shown, name)))
            return false;
    }
    return true;
}

static void describe_frame(Logs *logs, const LogFrame *frame, const DwarfFunction *function)
{
    FrameDetail *detail = frame_detail(logs, frame);
    detail->signature = function->signature;
    detail->defined_in = function->source;
    if (g_strcmp0(frame->function, UNKNOWN_INLINED) == 0 && !frame->lost_name)
        logs_frame_at(logs, frame->index)->lost_name = logs_string(logs, function->name);
}

/* `found` has the functions at each of the run's addresses. */
static void describe_run(Logs *logs, const FrameRun *run, GArray *const *found, unsigned count)
{
    const GArray *at_start = found[count - 1];
    if (at_start->len > 0)
        describe_frame(logs, host_of(run),
                       &g_array_index(at_start, DwarfFunction, at_start->len - 1));
    unsigned page = 0;
    while (page + 1 < count && !are_inlined_calls_of(found[page], run))
        page++;
    for (unsigned i = run->start; page + 1 < count && i < run->host; i++)
        describe_frame(logs, run->report->frames[i],
                       &g_array_index(found[page], DwarfFunction, i - run->start));
}

static void read_definitions(Logs *logs, Reader *reader, const GArray *runs,
                             void *data G_GNUC_UNUSED)
{
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    g_autofree unsigned *counts = g_new(unsigned, runs->len);
    for (unsigned i = 0; i < runs->len; i++)
        counts[i] = append_addresses(addresses, logs, &g_array_index(runs, FrameRun, i));
    g_autoptr(GPtrArray) found = reader_functions_at(reader, addresses, true);
    for (unsigned i = 0, first = 0; i < runs->len; first += counts[i++])
        describe_run(logs, &g_array_index(runs, FrameRun, i), (GArray **)found->pdata + first,
                     counts[i]);
}

void find_definitions(Logs *logs)
{
    g_autoptr(GHashTable) by_object =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autofree bool *is_seen = g_new0(bool, logs->frames->len);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        /* Equal frames are kept once, with the address at which they were first seen. */
        const LogFrame *fresh = NULL;
        for (unsigned n = 0, start = 0; n < report->frame_count + report->block_depth; n++) {
            const LogFrame *frame = report->frames[n];
            fresh = is_seen[frame->index] ? fresh : frame;
            is_seen[frame->index] = true;
            if (frame->is_inlined)
                continue;
            if (fresh && frame->object && frame->object->has_dwarf)
                add_run(by_object, logs, report, start, fresh->page_offset);
            start = n + 1;
            fresh = NULL;
        }
    }
    visit_objects(logs, by_object, read_definitions, NULL);
}

/* ---- The frame that a check's rules see ---- */

/* How many of the calls that are inlined at an address, from the innermost, end before the next. */
static unsigned count_ended_calls(const GArray *here, const GArray *next)
{
    unsigned ended = here->len;
    for (unsigned left = next->len; ended > 0 && left > 0; ended--, left--)
        if (g_strcmp0(g_array_index(here, DwarfFunction, ended - 1).name,
                      g_array_index(next, DwarfFunction, left - 1).name) != 0)
            break;
    return ended < here->len ? ended : 0;
}

static void read_tested_frames(Logs *logs, Reader *reader, const GArray *runs,
                               void *data G_GNUC_UNUSED)
{
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    g_autofree unsigned *counts = g_new(unsigned, runs->len);
    for (unsigned i = 0; i < runs->len; i++)
        counts[i] = append_addresses(addresses, logs, &g_array_index(runs, FrameRun, i));
    unsigned total = addresses->len;
    for (unsigned i = 0; i < total; i++)
        g_array_append_val(addresses, (uint64_t){g_array_index(addresses, uint64_t, i) + 1});
    g_autoptr(GPtrArray) found = reader_functions_at(reader, addresses, true);
    for (unsigned i = 0, first = 0; i < runs->len; first += counts[i++]) {
        const FrameRun *run = &g_array_index(runs, FrameRun, i);
        for (unsigned at = first; at + 1 < first + counts[i]; at++)
            if (are_inlined_calls_of(found->pdata[at], run))
                logs_report(logs, run->report->index)->tested =
                    count_ended_calls(found->pdata[at], found->pdata[total + at]);
    }
}

/* UBSan looks at the return address, a byte later than it prints. An inlined call may end there. */
void find_tested_frames(Logs *logs)
{
    g_autoptr(GHashTable) by_object =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        if (tool_dialect(report->tool)->reports_checks && report->depth > 0 &&
            report->frames[0]->is_inlined)
            add_run(by_object, logs, report, 0, report_host(report, 0)->page_offset);
    }
    visit_objects(logs, by_object, read_tested_frames, NULL);
}

/* ---- The project's declarations of what it calls. They tell even of a stripped library ---- */

static const LogFrame *entry_of(const FrameRun *run)
{
    return run->report->frames[run->start - 1];
}

static void describe_entry(Logs *logs, const FrameRun *run, CallAtSite call, GHashTable *declared)
{
    const LogFrame *entry = entry_of(run);
    FrameDetail *detail = frame_detail(logs, entry);
    /* Calls on one line share a frame, so an offset alone may lead to another of them. */
    if (entry->object == host_of(run)->object && g_strcmp0(call.name, entry->symbol) != 0)
        call = (CallAtSite){0};
    /* An optimised caller may pass its own arguments on. With DWARF, it has a declaration. */
    bool may_pass_on = call.is_first && !frame_detail(logs, host_of(run))->signature &&
                       !frame_is_bottom(host_of(run));
    detail->is_call_read |= call.count > 0;
    detail->is_passed_pointer |= !call.passes_no_pointer || may_pass_on;
    if (detail->declared)
        return;
    /* The log may show an alias of what was called, or what that jumped to. */
    const char *name =
        entry->symbol && g_hash_table_contains(declared, entry->symbol) ? entry->symbol : call.name;
    detail->declared = name ? GPOINTER_TO_UINT(g_hash_table_lookup(declared, name)) : 0;
    if (!detail->declared && !detail->signature && (call.result & RESULT_TAKEN))
        detail->declared = RETURNS_POINTER | TAKES_ANYTHING | TAKES_POINTER;
    detail->called_as = name;
}

static void read_declarations(Logs *logs, Reader *reader, const GArray *runs, void *walker)
{
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree CallAtSite *calls = g_new(CallAtSite, runs->len);
    for (unsigned i = 0; i < runs->len; i++) {
        const FrameRun *run = &g_array_index(runs, FrameRun, i);
        uint64_t address = frame_detail(logs, host_of(run))->address;
        g_array_append_val(addresses, address);
        calls[i] = call_walker_call_at(walker, host_of(run)->object, address, entry_of(run)->symbol,
                                       run->page_offset);
        calls[i].name = logs_string(logs, calls[i].name);
        g_hash_table_add(names, (void *)(calls[i].name ?: ""));
        g_hash_table_add(names, (void *)(entry_of(run)->symbol ?: ""));
    }
    g_autoptr(GPtrArray) imports = g_ptr_array_new();
    g_autoptr(GArray) symbols = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_IMPORT)
            g_ptr_array_add(imports, (void *)logs_string(logs, symbol->name));
    FOR_EACH (char, name, imports)
        g_hash_table_add(names, name);
    g_hash_table_remove(names, "");
    g_autoptr(GHashTable) declared = reader_declared_signatures(reader, addresses, names);
    for (unsigned i = 0; i < runs->len; i++)
        describe_entry(logs, &g_array_index(runs, FrameRun, i), calls[i], declared);
    FOR_EACH (char, name, imports)
        g_hash_table_insert(logs->imports, name,
                            g_hash_table_lookup(declared, name)
                                ?: g_hash_table_lookup(logs->imports, name));
}

void find_declarations(Logs *logs)
{
    g_autoptr(GHashTable) by_object =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) calls = STRING_TABLE(NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        unsigned own = receiver_position(report);
        if (own < report->depth && report->frames[own]->object &&
            g_hash_table_add(calls, g_strdup_printf("%u %u", report->frames[own - 1]->index,
                                                    report->frames[own]->index)))
            add_run(by_object, logs, report, own, report->frames[own]->page_offset);
    }
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    logs->imports = g_hash_table_new(g_str_hash, g_str_equal);
    visit_objects(logs, by_object, read_declarations, walker);
}
