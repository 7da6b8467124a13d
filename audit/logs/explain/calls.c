/*
 * The project's calls of libraries, by its declarations and its code. They tell even of a library
 * that is stripped.
 */
#include "explain.h"

CallAtSite call_on_stack(CallWalker *walker, const LoggedReport *report, unsigned position)
{
    const LogFrame *host = report_host(report, position);
    while (position > 0 && report->frames[position - 1]->is_inlined)
        position--;
    if (!host->detail->address || position == 0)
        return (CallAtSite){0};
    const LogFrame *callee = report->frames[position - 1];
    return call_walker_call_at(walker, host->object, host->detail->address,
                               callee->symbol ?: callee->function, host->page_offset);
}

/* The first call on a stack from the project's code into a library. */
typedef struct {
    const LogFrame *entry; /* the library's function */
    const LogFrame *caller, *host;
    CallAtSite code;
} LibraryCall;

/* `declared` leads from a symbol to its SignatureBit bits. */
static void describe_entry(const LibraryCall *call, GHashTable *declared)
{
    const LogFrame *entry = call->entry, *host = call->host;
    FrameDetail *detail = entry->detail;
    /* Calls on one line share a frame, so an offset alone may lead to another of them. */
    bool is_other = entry->object == host->object && g_strcmp0(call->code.name, entry->symbol) != 0;
    CallAtSite code = is_other ? (CallAtSite){0} : call->code;
    /* An optimised caller may pass its own arguments on. With DWARF, it has a declaration. */
    bool may_pass_on = code.is_first && !host->detail->signature && !host->detail->is_bottom;
    detail->is_call_read |= code.count > 0;
    detail->is_passed_pointer |= !code.passes_no_pointer || may_pass_on;
    bool returns = (code.result & RESULT_RETURNED) && (host->detail->signature & RETURNS_POINTER);
    detail->is_result_kept |= returns || (code.result & (RESULT_KEPT | RESULT_STORED));
    if (detail->declared)
        return;
    /* The log may show an alias of what was called, or what that jumped to. */
    const char *name =
        entry->symbol && g_hash_table_contains(declared, entry->symbol) ? entry->symbol : code.name;
    detail->declared = name ? GPOINTER_TO_UINT(g_hash_table_lookup(declared, name)) : 0;
    if (!detail->declared && !detail->signature && (code.result & RESULT_TAKEN))
        detail->declared = RETURNS_POINTER | TAKES_ANYTHING | TAKES_POINTER;
    detail->called_as = name;
}

/* `calls` (LibraryCall *) are the object's. */
static void read_declarations(Logs *logs, Object *object, const GPtrArray *calls)
{
    g_autoptr(Reader) reader = reader_open(logs->context.scope, object);
    if (!reader)
        return;
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const LibraryCall, call, calls) {
        g_array_append_val(addresses, call->host->detail->address);
        g_hash_table_add(names, (void *)(call->code.name ?: ""));
        g_hash_table_add(names, (void *)(call->entry->symbol ?: ""));
    }
    g_hash_table_remove(names, "");
    g_autoptr(GArray) symbols = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_IMPORT)
            g_hash_table_add(names, (void *)symbol->name);
    g_autoptr(GHashTable) declared = reader_declared_signatures(reader, addresses, names);
    FOR_EACH (const LibraryCall, call, calls)
        describe_entry(call, declared);
    FOR_EACH (const Symbol, symbol, symbols) {
        void *signature = g_hash_table_lookup(declared, symbol->name);
        if (symbol->kind == SYMBOL_IMPORT &&
            (signature || !g_hash_table_contains(logs->imports, symbol->name)))
            g_hash_table_insert(logs->imports, g_strdup(symbol->name), signature);
    }
}

void find_declarations(Logs *logs, CallWalker *walker)
{
    g_autoptr(GHashTable) calls = STRING_TABLE(g_free); /* by the indexes of the two frames */
    g_autoptr(GHashTable) by_object = lists_by_pointer();
    FOR_EACH (const LoggedReport, report, logs->reports) {
        unsigned own = receiver_position(report);
        if (own == report->depth || !report->frames[own]->object)
            continue;
        LibraryCall call = {report->frames[own - 1], report->frames[own], report_host(report, own)};
        g_autofree char *key = g_strdup_printf("%u %u", call.entry->index, call.caller->index);
        if (!frame_is_readable(call.host) || g_hash_table_contains(calls, key))
            continue;
        call.code = call_walker_call_at(walker, call.host->object, call.host->detail->address,
                                        call.entry->symbol, call.caller->page_offset);
        call.code.name = logs_string(logs, call.code.name);
        LibraryCall *kept = g_memdup2(&call, sizeof call);
        g_hash_table_insert(calls, g_steal_pointer(&key), kept);
        lists_add(by_object, call.host->object, kept);
    }
    FOR_EACH (Object, object, logs->context.scope->objects)
        if (g_hash_table_contains(by_object, object))
            read_declarations(logs, object, g_hash_table_lookup(by_object, object));
}
