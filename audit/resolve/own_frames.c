/* Matches patterns with the frames that the runtimes add, which no audited object holds. */
#include "audit/words.h"
#include "resolver_private.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
} OwnSearch;

static void record(Resolver *resolver, Lookup *lookup, const OwnFrame *frame)
{
    answer_record(resolver, lookup,
                  &(Match){.kind = HIT_RUNTIME,
                           .fit = fit_in_name(lookup->pattern, frame->name),
                           .shown = SHOWN_ALWAYS,
                           .name = frame->name,
                           .detail = frame->what,
                           .own_kinds = 1U << frame->kind});
}

static void try_frame(const OwnSearch *search, const OwnFrame *frame)
{
    /* Nearly all of the C library's thousands of names end here. */
    if (!sieve_passes_name(search->sieve, frame->name))
        return;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    FOR_EACH (Lookup, lookup, sieve_items(search->sieve, frame->name, candidates))
        if ((lookup->sees & frame->needs) == frame->needs &&
            pattern_matches(lookup->pattern, frame->name, NULL))
            record(search->resolver, lookup, frame);
}

static void try_frames(const OwnSearch *search, const OwnFrame *frames)
{
    for (; frames->name; frames++)
        try_frame(search, frames);
}

/* ---- Any function of the C library may have an interceptor, in some version of the runtime ----
 */

static bool meets_interceptors(const Lookup *lookup)
{
    return (lookup->sees & SEES_INTERCEPTOR) ||
           ((lookup->sees & SEES_OWN_FRAMES) && (lookup->sees & SEES_FUNCTION));
}

/* Could its first literal begin inside an interceptor's prefix? If not, the symbols will do. */
static bool needs_interceptors(const Lookup *lookup)
{
    if (lookup->sees & SEES_INTERCEPTOR)
        return true;
    if (!meets_interceptors(lookup))
        return false;
    const char *piece = lookup->pattern.text + (*lookup->pattern.text == '^');
    piece += strspn(piece, "*");
    size_t length = strcspn(piece, "*$");
    for (const char *const *prefix = interceptor_prefixes; length > 0 && *prefix; prefix++)
        for (const char *tail = *prefix; (tail = strchr(tail, *piece)); tail++)
            if (strncmp(tail, piece, MIN(strlen(tail), length)) == 0)
                return true;
    return false;
}

static void try_intercepted(const OwnSearch *search, const char *function)
{
    if (name_is_mangled(function))
        return;
    try_frame(search, &(OwnFrame){function, SEES_INTERCEPTOR, "an intercepted function"});
    for (const char *const *prefix = interceptor_prefixes; *prefix; prefix++) {
        g_autofree char *name = g_strconcat(*prefix, function, NULL);
        try_frame(search, &(OwnFrame){name, SEES_OWN_FRAMES | SEES_FUNCTION,
                                      "the sanitizer's interceptor"});
    }
}

static void try_exports(Reader *reader, const Object *object G_GNUC_UNUSED, void *search)
{
    g_autoptr(GArray) exports = reader_exports(reader, NULL);
    FOR_EACH (const Symbol, symbol, exports)
        if (symbol->kind == SYMBOL_FUNCTION)
            try_intercepted(search, symbol->name);
}

static void resolve_interceptors(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    FOR_EACH (Object, object, resolver->scope->objects)
        if (is_system_library(object))
            g_ptr_array_add(libraries, object);
    LookupTest is_wanted = libraries->len > 0 ? needs_interceptors : meets_interceptors;
    OwnSearch search = {resolver, resolver_sieve(resolver, lookups, is_wanted, TOKENS_OF_PATHS)};
    if (sieve_is_empty(search.sieve))
        return;
    resolver_round(resolver, libraries, try_exports, &search);
    /* With no C library in scope, the functions that Valgrind replaces stand for its exports. */
    for (const OwnFrame *own = valgrind_own_frames(); libraries->len == 0 && own->name; own++)
        if (own->needs & SEES_FUN)
            try_intercepted(&search, own->name);
}

/* ---- All of them ---- */

static bool scope_holds_runtime(const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (object->has_dwarf && text_matches("^lib[alt]san\\.so", object->name))
            return true;
    return false;
}

static bool meets_frames(const Lookup *lookup)
{
    return !(lookup->sees & SEES_IMPORT);
}

/* For names too many to list: what the pattern names, or NULL. */
static const char *unlisted_frames(const Lookup *lookup, bool has_runtime)
{
    if (pattern_matches_everything(lookup->pattern) && !lookup->source_line)
        return "any frame";
    const char *what = valgrind_own_family(lookup->pattern, lookup->sees);
    return what || has_runtime ? what : sanitizer_own_family(lookup->pattern, lookup->sees);
}

void resolve_own_frames(Resolver *resolver, const GPtrArray *lookups)
{
    OwnSearch search = {resolver, resolver_sieve(resolver, lookups, meets_frames, TOKENS_OF_PATHS)};
    bool has_runtime = resolver->settings.complete && scope_holds_runtime(resolver->scope);
    try_frames(&search, valgrind_own_frames());
    try_frames(&search, fileless_frames);
    if (!has_runtime)
        try_frames(&search, sanitizer_own_frames);
    FOR_EACH (Lookup, lookup, lookups) {
        const char *what = lookup->answer.count == 0 ? unlisted_frames(lookup, has_runtime) : NULL;
        if (what)
            record(resolver, lookup, &(OwnFrame){lookup->pattern.text, 0, what});
    }
    resolve_interceptors(resolver, lookups);
}
