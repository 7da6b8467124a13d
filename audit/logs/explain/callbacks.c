/* Which functions may run the project's code. A sanitizer's rule for one would hide its faults. */
#include "explain.h"

#include "audit/callees.h"

/* Does the project call a function of the library's that takes a function? */
static bool is_given_callbacks(const Logs *logs, const Object *library, GHashTable *known)
{
    void *answer = NULL;
    if (g_hash_table_lookup_extended(known, library, NULL, &answer))
        return answer;
    g_autoptr(Reader) reader = reader_open(logs->context.scope, (Object *)library);
    g_autoptr(GArray) symbols = reader ? reader_exports(reader, NULL) : NULL;
    unsigned declared = 0;
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            declared |= GPOINTER_TO_UINT(g_hash_table_lookup(logs->imports, symbol->name));
    g_hash_table_insert(known, (void *)library, GUINT_TO_POINTER(declared & TAKES_CALLBACK));
    return declared & TAKES_CALLBACK;
}

static bool calls_through_pointer(CallWalker *walker, const Object *library, uint64_t address)
{
    /* The call itself is often left to a helper. */
    FOR_EACH (const Reached, next, call_walker_reach(walker, library, address, 2))
        if (!next->name)
            return true;
    return false;
}

void find_callbacks(Logs *logs)
{
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LogFrame, frame, logs->frames) {
        FrameDetail *detail = frame->detail;
        detail->calls_back = frame_signature(frame) & TAKES_CALLBACK;
        if (detail->calls_back || frame->is_valgrind || frame->origin != ORIGIN_LIBRARY ||
            !detail->address)
            continue;
        /* The project's call of a function that nothing describes may pass it one. */
        bool is_undescribed = detail->is_call_read && !frame_signature(frame);
        detail->calls_back = (is_undescribed || is_given_callbacks(logs, frame->object, known)) &&
                             calls_through_pointer(walker, frame->object, detail->address);
    }
}
