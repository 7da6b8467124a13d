/*
 * What of the project's a library may get at: its functions, and its memory. A rule that hides all
 * below one of the library's functions would hide the project's faults there too.
 */
#include "rule_patterns.h"

#include "audit/names.h"

/* The project's calls of some libraries' functions, in one of its objects. */
typedef struct {
    GHashTable *exports; /* char *: the functions */
    GArray *addresses;   /* uint64_t: the calls */
    GPtrArray *names;    /* char *: what each calls */
} CallsOfExports;

static bool needs(const Object *object, const Object *library)
{
    return g_ptr_array_find(object->needs, library, NULL);
}

static bool is_projects(const Logs *logs, const Object *object)
{
    FOR_EACH (const LogFrame, frame, logs->frames)
        if (frame->object == object && frame->origin == ORIGIN_OWN)
            return true;
    return object->is_bin;
}

static void add_exports(GHashTable *names, const Scope *scope, Object *library)
{
    g_autoptr(Reader) reader = reader_open(scope, library);
    g_autoptr(GArray) symbols = reader ? reader_exports(reader, NULL) : NULL;
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            g_hash_table_add(names, g_strdup(symbol->name));
}

static bool is_export(const char *name, void *calls)
{
    return g_hash_table_contains(((CallsOfExports *)calls)->exports, name);
}

static void add_call(uint64_t site, const char *name, void *data)
{
    CallsOfExports *calls = data;
    g_array_append_val(calls->addresses, site);
    g_ptr_array_add(calls->names, (void *)name);
}

/* For a function that is not declared, the code of its caller must tell. */
static unsigned passed_by_code(Code *code, uint64_t site, const char *name)
{
    Bounds caller;
    bool may_pass_function =
        !code_find_bounds(code, site, &caller) || code_takes_function_address(code, caller);
    /* The compiler makes these calls, and OpenMP's runtime only hands their pointers back. */
    return (g_str_has_prefix(name, "__kmpc_") ? 0 : TAKES_POINTER) |
           (may_pass_function ? TAKES_CALLBACK : 0);
}

static bool has_virtual_methods(Reader *reader)
{
    g_autoptr(Sieve) tables = SIEVE_OF("_ZTV");
    g_autoptr(GArray) symbols = reader_symbols(reader, tables);
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_DATA)
            return true;
    return false;
}

static unsigned passed_by_object(const Scope *scope, Object *object, GHashTable *exports)
{
    g_autoptr(Reader) reader = object_is_decodable(object) ? reader_open(scope, object) : NULL;
    if (!reader)
        return TAKES_POINTER | TAKES_CALLBACK;
    g_autoptr(Code) code = code_open(reader);
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    code_each_call_site(code, is_export, add_call, &(CallsOfExports){exports, addresses, names});
    g_autoptr(GHashTable) declared = reader_declared_signatures(reader, addresses, exports);
    unsigned passed = 0;
    bool calls_cxx = false;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        unsigned signature = GPOINTER_TO_UINT(g_hash_table_lookup(declared, name));
        passed |= signature ?: passed_by_code(code, g_array_index(addresses, uint64_t, i), name);
        calls_cxx |= name_is_mangled(name);
    }
    return passed | (calls_cxx && has_virtual_methods(reader) ? TAKES_CALLBACK_TABLE : 0);
}

unsigned passed_to_library(PatternFinder *finder, const Object *library)
{
    void *known = NULL;
    if (!library)
        return TAKES_POINTER;
    if (g_hash_table_lookup_extended(finder->passed, library, NULL, &known))
        return GPOINTER_TO_UINT(known);
    const Scope *scope = finder->logs->context.scope;
    g_autoptr(GHashTable) exports = STRING_TABLE(NULL);
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    FOR_EACH (Object, object, scope->objects) {
        bool is_kin = object == library || needs(object, library) || needs(library, object);
        if (object != library && (is_kin || object->is_bin) && is_projects(finder->logs, object))
            g_ptr_array_add(callers, object);
        else if (is_kin && !is_system_library(object) &&
                 !library_is(object->name, SANITIZER_RUNTIME))
            add_exports(exports, scope, object);
    }
    unsigned passed = callers->len == 0 ? TAKES_POINTER : 0;
    FOR_EACH (Object, caller, callers)
        passed |= passed_by_object(scope, caller, exports);
    g_hash_table_insert(finder->passed, (void *)library, GUINT_TO_POINTER(passed));
    return passed;
}

/* A walk that is cut short ends in such a call too. */
static bool calls_through_pointer(CallWalker *walker, const LogFrame *frame, unsigned most_hops)
{
    FOR_EACH (const Reached, next,
              call_walker_reach(walker, frame->object, frame->detail->address, most_hops))
        if (!next->name)
            return true;
    return false;
}

bool runs_callbacks(PatternFinder *finder, const LogFrame *frame)
{
    if (frame_signature(frame) & TAKES_CALLBACK)
        return true;
    /* The project's call of a function that nothing describes may pass it one. */
    bool is_undescribed = frame->detail->is_call_read && !frame_signature(frame);
    /* The call itself is often left to a helper. */
    return frame->origin == ORIGIN_LIBRARY && frame->detail->address &&
           (is_undescribed || (passed_to_library(finder, frame->object) & TAKES_CALLBACK)) &&
           calls_through_pointer(finder->walker, frame, 2);
}

bool may_lead_to_callbacks(PatternFinder *finder, const LogFrame *host)
{
    return host->origin == ORIGIN_LIBRARY &&
           (passed_to_library(finder, host->object) & (TAKES_CALLBACK | TAKES_CALLBACK_TABLE)) &&
           (!host->detail->address || calls_through_pointer(finder->walker, host, G_MAXUINT));
}
