/* Matches patterns with the frames that the runtimes add, which no audited object holds. */
#include "audit/words.h"
#include "resolver_private.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
    GPtrArray *candidates;
} OwnSearch;

static void record(Resolver *resolver, Lookup *lookup, const OwnFrame *frame)
{
    Match match = {HIT_RUNTIME,
                   fit_in_name(lookup->pattern, frame->name),
                   SHOWN_ALWAYS,
                   NULL,
                   frame->name,
                   frame->what,
                   .own_kinds = 1U << frame->kind};
    answer_record(resolver, lookup, &match);
}

static void try_own_frame(const OwnFrame *frame, void *data)
{
    const OwnSearch *search = data;
    FOR_EACH (Lookup, lookup, sieve_items(search->sieve, frame->name, search->candidates))
        if ((lookup->sees & frame->needs) == frame->needs &&
            pattern_matches(lookup->pattern, frame->name, NULL))
            record(search->resolver, lookup, frame);
}

static bool scope_holds_runtime(const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (object->has_dwarf && text_matches("^lib[alt]san\\.so", object->name))
            return true;
    return false;
}

/* Could the pattern's first literal begin inside an interceptor's prefix? */
static bool may_reach_into_prefix(const Lookup *lookup)
{
    g_auto(GStrv) pieces = pattern_pieces(lookup->pattern);
    for (const char *const *prefix = interceptor_prefixes; pieces[0] && *prefix; prefix++)
        for (const char *tail = *prefix; *tail; tail++)
            if (strncmp(tail, pieces[0], MIN(strlen(tail), strlen(pieces[0]))) == 0)
                return true;
    return false;
}

static void try_intercepted(const OwnSearch *search, const char *function)
{
    if (name_is_mangled(function))
        return;
    try_own_frame(&(OwnFrame){function, SEES_INTERCEPTOR, "an intercepted function"},
                  (void *)search);
    for (const char *const *prefix = interceptor_prefixes; *prefix; prefix++) {
        g_autofree char *name = g_strconcat(*prefix, function, NULL);
        try_own_frame(
            &(OwnFrame){name, SEES_OWN_FRAMES | SEES_FUNCTION, "the sanitizer's interceptor"},
            (void *)search);
    }
}

static void try_exports(Reader *reader, const Object *object G_GNUC_UNUSED, void *data)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    OwnSearch search = *(const OwnSearch *)data;
    search.candidates = candidates;
    g_autoptr(GArray) exports = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, exports)
        if (symbol->kind == SYMBOL_FUNCTION)
            try_intercepted(&search, symbol->name);
}

static void try_replaced(const OwnFrame *frame, void *search)
{
    if (frame->needs & SEES_FUN)
        try_intercepted(search, frame->name);
}

/* Any function of the C library may have an interceptor, in some version of the runtime. */
static void resolve_interceptors(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    FOR_EACH (Object, object, resolver->scope->objects)
        if (is_system_library(object))
            g_ptr_array_add(libraries, object);

    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH (Lookup, lookup, lookups) {
        bool sees_frames = (lookup->sees & SEES_OWN_FRAMES) && (lookup->sees & SEES_FUNCTION);
        bool sees_names = lookup->sees & SEES_INTERCEPTOR;
        if (sees_names || (sees_frames && (libraries->len == 0 || may_reach_into_prefix(lookup))))
            sieve_add_lookup(sieve, resolver, lookup, TOKENS_OF_PATHS);
    }
    sieve_seal(sieve);
    if (sieve_is_empty(sieve))
        return;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    OwnSearch search = {resolver, sieve, candidates};
    resolver_round(resolver, libraries, try_exports, &search);
    /* With no C library in scope, the functions that Valgrind replaces stand for its exports. */
    if (libraries->len == 0)
        valgrind_each_own_frame(try_replaced, &search);
}

void resolve_own_frames(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(Sieve) sieve = sieve_of_lookups(resolver, lookups, ~0U, TOKENS_OF_PATHS);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    OwnSearch search = {resolver, sieve, candidates};
    valgrind_each_own_frame(try_own_frame, &search);
    bool has_runtime = resolver->settings.complete && scope_holds_runtime(resolver->scope);
    sanitizer_each_own_frame(has_runtime, try_own_frame, &search);
    FOR_EACH (Lookup, lookup, lookups) {
        const char *what = valgrind_own_family(lookup->pattern, lookup->sees)
                               ?: has_runtime ? NULL
                                              : sanitizer_own_family(lookup->pattern, lookup->sees);
        if (pattern_matches_everything(lookup->pattern) && !lookup->source_line)
            what = "any frame";
        if (what && lookup->answer.count == 0)
            record(resolver, lookup, &(OwnFrame){lookup->pattern.text, 0, what});
    }
    resolve_interceptors(resolver, lookups);
}
