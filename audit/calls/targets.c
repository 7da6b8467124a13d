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

static void merge(CallGraph *graph, Target *target, Target found)
{
    pthread_mutex_lock(&graph->lock);
    target->lacks_unwind |= found.lacks_unwind;
    target->pointer_may_reach |= found.pointer_may_reach;
    target->precedes_function |= found.precedes_function;
    target->holds_trampoline |= found.holds_trampoline;
    pthread_mutex_unlock(&graph->lock);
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

static Target of_object(Code *code, Reader *reader)
{
    /* The end of "mov $15, %rax" and "syscall", which return from a signal on x86-64. */
    static const uint8_t sigreturn[] = {0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    g_autoptr(GArray) functions = code_all_functions(code, UINT_MAX);
    return (Target){
        .lacks_unwind = !functions,
        .pointer_may_reach = true,
        .precedes_function = true,
        .holds_trampoline = reader_code_may_hold(reader, sigreturn, sizeof sigreturn),
    };
}

typedef struct {
    Sieve *functions;
    GPtrArray *objects; /* Target * */
} TargetSearch;

static void visit_module(CallGraph *graph, GraphObject *module, Reader *reader, void *data)
{
    const TargetSearch *search = data;
    g_autoptr(GArray) symbols = reader_symbols(reader, search->functions);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    FOR_EACH (const Symbol, symbol, symbols) {
        sieve_items(search->functions, symbol->name, targets);
        for (unsigned n = 0; n < targets->len && valgrind_reads_symbol(symbol); n++) {
            Target *target = targets->pdata[n];
            if (answer_holds(&target->lookup->answer, module->object) &&
                pattern_matches(target->lookup->pattern, symbol->name, NULL))
                merge(graph, target,
                      of_function(module->code, symbol, target->asks_about_pointers));
        }
    }
    Target whole = {0};
    FOR_EACH (Target, target, search->objects) {
        if (!answer_holds(&target->lookup->answer, module->object))
            continue;
        whole = whole.pointer_may_reach ? whole : of_object(module->code, reader);
        merge(graph, target, whole);
    }
}

void targets_resolve(CallGraph *graph, const GPtrArray *targets)
{
    g_autoptr(Sieve) functions = sieve_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GArray) holders = NULL;
    FOR_EACH (Target, target, targets) {
        if (target->lookup->sees & SEES_OBJ)
            g_ptr_array_add(objects, target);
        else
            sieve_add_pattern(graph, functions, target->lookup, target);
        index_set_add_all(&holders, target->lookup->answer.objects);
    }
    sieve_seal(functions);
    graph_round(graph, holders, visit_module, &(TargetSearch){functions, objects});
}
