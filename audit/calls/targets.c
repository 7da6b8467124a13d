/* Finds what could put a frame above a function that does not call it. */
#include "callers.h"

Target *graph_ask_target(CallGraph *graph, const Lookup *lookup, bool about_pointers)
{
    Target *target = g_hash_table_lookup(graph->targets, lookup);
    if (target && (target->asks_about_pointers || !about_pointers))
        return NULL;
    if (!target) {
        target = g_memdup2(&(Target){lookup}, sizeof *target);
        g_hash_table_insert(graph->targets, (void *)lookup, target);
    }
    target->asks_about_pointers = about_pointers;
    return target;
}

static Target of_function(Code *code, const Symbol *symbol, bool about_pointers)
{
    Bounds bounds = {symbol->address, symbol->address + symbol->size}, next;
    code_find_bounds(code, symbol->address, &bounds);
    return (Target){
        .lacks_unwind = !code_has_unwind_entry(code, symbol->address),
        .pointer_may_reach = about_pointers && code_pointer_may_reach(code, bounds),
        .precedes_function =
            code_find_bounds(code, bounds.end, &next) && !code_opens_frame(code, next),
    };
}

static Target of_object(GraphObject *module)
{
    /* The end of "mov $15, %rax" and "syscall", which return from a signal on x86-64. */
    static const uint8_t sigreturn[] = {0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    if (!module->is_surveyed) {
        g_autoptr(GArray) functions = code_all_functions(module->code, UINT_MAX);
        module->is_surveyed = true;
        module->lacks_unwind = !functions;
        module->holds_trampoline =
            reader_code_may_hold(module->reader, sigreturn, sizeof sigreturn);
    }
    return (Target){.lacks_unwind = module->lacks_unwind,
                    .pointer_may_reach = true,
                    .precedes_function = true,
                    .holds_trampoline = module->holds_trampoline};
}

static void add_match(CallGraph *graph, GraphObject *module, const Symbol *symbol, void *data)
{
    Target *target = data;
    if (symbol && !symbol_is_frame_of(symbol, target->lookup))
        return;
    Target found =
        symbol ? of_function(module->code, symbol, target->asks_about_pointers) : of_object(module);
    pthread_mutex_lock(&graph->lock);
    target->lacks_unwind |= found.lacks_unwind;
    target->pointer_may_reach |= found.pointer_may_reach;
    target->precedes_function |= found.precedes_function;
    target->holds_trampoline |= found.holds_trampoline;
    pthread_mutex_unlock(&graph->lock);
}

void targets_resolve(CallGraph *graph, const GPtrArray *targets)
{
    graph_round_of_matches(graph, targets, add_match);
}
