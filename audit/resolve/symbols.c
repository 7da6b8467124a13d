/* The first round: every pattern against every symbol table. */
#include "resolver_private.h"

#include "audit/names.h"

#include <string.h>

enum {
    TABLES_OF_OBJECT = TABLE_DYNSYM | TABLE_SYMTAB,
};

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
    Census *census;           /* may be NULL */
    const Sieve *wanted;      /* sieve_for_scan() */
    FirstScan *keeps;         /* if this is that scan; else NULL */
    const FirstScan *recalls; /* if that has found all that is wanted; else NULL */
} SymbolSearch;

typedef struct {
    Resolver *resolver;
    Reader *reader;
    const Object *object;
    GArray *named;     /* Symbol: those that a pattern of Valgrind's matches, by address */
    GPtrArray *namers; /* Lookup *: that pattern, for each */
    Spellings spellings;
} SymbolVisit;

static Match match_of(const SymbolVisit *visit, const Symbol *symbol, HitKind kind)
{
    return (Match){.kind = kind,
                   .shown = SHOWN_ALWAYS,
                   .object = visit->object,
                   .name = symbol->name,
                   .is_exported = symbol->tables & TABLE_DYNSYM,
                   .from_debug_file = symbol->tables == TABLE_DEBUG_FILE,
                   .address = symbol->address,
                   .size = symbol->size};
}

/* Whether such a match counts depends on the symbol's aliases, which are read once for all. */
static void try_for_valgrind(const SymbolVisit *visit, Lookup *lookup, const Symbol *symbol)
{
    if (valgrind_reads_symbol(symbol) && pattern_matches(lookup->pattern, symbol->name, NULL)) {
        g_array_append_val(visit->named, *symbol);
        g_ptr_array_add(visit->namers, lookup);
    }
}

static void record_for_valgrind(const SymbolVisit *visit, Lookup *lookup, const Symbol *symbol,
                                const GArray *aliases)
{
    const Symbol *winner = valgrind_preferred_alias(symbol, aliases, ~0U);
    bool wins_alone = winner && (symbol->tables & TABLES_OF_OBJECT) &&
                      !valgrind_preferred_alias(symbol, aliases, TABLES_OF_OBJECT);
    Match match = match_of(visit, symbol, HIT_FUNCTION);
    bool matches_winner = winner && pattern_matches(lookup->pattern, winner->name, NULL);
    /* Valgrind may not look where a private debug file is. */
    if (!winner || (wins_alone && (matches_winner || visit->object->debug_is_private))) {
        answer_record(visit->resolver, lookup, &match);
    } else if (!matches_winner) {
        const char *version = strchr(winner->name, '@');
        g_autofree char *instead =
            version ? g_strdup_printf("%.*s*", (int)(version - winner->name), winner->name) : NULL;
        g_autofree char *detail = g_strdup_printf("Valgrind calls it %s", winner->name);
        match.kind = HIT_SHADOWED;
        match.detail = detail;
        match.instead = instead ?: winner->name;
        match.from_debug_file = wins_alone;
        answer_record(visit->resolver, lookup, &match);
    }
}

/* gcc's DWARF has only the bare name of a static function, and libbacktrace prefers DWARF. */
static bool libbacktrace_shows_bare(const SymbolVisit *visit, const Symbol *symbol)
{
    if (!visit->object->has_dwarf || !symbol->is_local || !name_is_mangled(symbol->name))
        return false;
    NameShape shape;
    name_shape_of_symbol(symbol->name, &shape);
    return shape.is_internal && !reader_has_clang_code(visit->reader);
}

static void try_for_sanitizer(SymbolVisit *visit, Lookup *lookup, const Symbol *symbol)
{
    unsigned sees = lookup->sees;
    bool is_frame = symbol->in_code && (sees & SEES_FUNCTION);
    bool is_global = !symbol->in_code && (sees & (SEES_GLOBAL | SEES_ODR_NAME));
    if (!is_frame && !is_global && !(sees & SEES_STRAY))
        return;
    Match match = match_of(visit, symbol, is_frame ? HIT_FUNCTION : HIT_GLOBAL);
    match.shown = spellings_match(&visit->spellings, lookup->pattern, &match.name);
    if (!match.shown && (sees & SEES_ODR_NAME) && is_global) {
        /* gcc records a global without its scopes. */
        const char *scope =
            g_strrstr(visit->spellings.is_spelt ? visit->spellings.gnu->str : "", "::");
        match.shown = scope && pattern_matches(lookup->pattern, scope + 2, NULL) ? SHOWN_ALWAYS : 0;
    }
    if (!match.shown)
        return;
    if (!is_frame && !is_global)
        match.shown = SHOWN_BY_CHANCE;
    else if (match.shown != SHOWN_LIBBACKTRACE && is_frame &&
             libbacktrace_shows_bare(visit, symbol))
        match.shown &= ~(unsigned)SHOWN_LIBBACKTRACE;
    match.fit = fit_in_name(lookup->pattern, match.name);
    answer_record(visit->resolver, lookup, &match);
}

static void try_plain_name(const SymbolVisit *visit, Lookup *lookup, Match match)
{
    if (!pattern_matches(lookup->pattern, match.name, NULL))
        return;
    match.fit = fit_in_name(lookup->pattern, match.name);
    answer_record(visit->resolver, lookup, &match);
}

static void try_symbol(SymbolVisit *visit, Lookup *lookup, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_IMPORT) {
        if ((lookup->sees & SEES_IMPORT) && (symbol->tables & TABLE_DYNSYM))
            try_plain_name(visit, lookup, match_of(visit, symbol, HIT_IMPORT));
    } else if (symbol->kind == SYMBOL_FILE) {
        /* Where there is DWARF, its paths are shown in the place of this name. */
        Match match = match_of(visit, symbol, HIT_SOURCE);
        match.shown = visit->object->has_dwarf ? SHOWN_BY_OPTION : SHOWN_LLVM;
        if (lookup->sees & SEES_SOURCE)
            try_plain_name(visit, lookup, match);
    } else if (lookup->sees & SEES_FUN) {
        try_for_valgrind(visit, lookup, symbol);
    } else if (lookup->sees & SEES_TYPE_NAME) {
        Match match = match_of(visit, symbol, HIT_RECORD);
        if (g_str_has_prefix(symbol->name, "_ZTS")) {
            match.name += strlen("_ZTS");
            try_plain_name(visit, lookup, match);
        }
    } else {
        try_for_sanitizer(visit, lookup, symbol);
    }
}

/* Valgrind names the frame of a wrapper after the function that it wraps. */
static void try_redirection(const SymbolVisit *visit, const Sieve *sieve, const Symbol *symbol,
                            GPtrArray *candidates)
{
    char *name = valgrind_redirected_name(symbol->name);
    if (!name || library_is(visit->object->name, VALGRIND_PRELOAD)) {
        g_free(name);
        return;
    }
    FOR_EACH (Lookup, lookup, sieve_items(sieve, name, candidates)) {
        Match match = match_of(visit, symbol, HIT_FUNCTION);
        match.name = name;
        match.own_kinds = 1U << OWN_OTHER;
        if (lookup->sees & SEES_FUN)
            try_plain_name(visit, lookup, match);
    }
    pthread_mutex_lock(&visit->resolver->lock);
    g_ptr_array_add(visit->resolver->notes->redirected, name);
    pthread_mutex_unlock(&visit->resolver->lock);
}

static void visit_symbols(Reader *reader, const Object *object, void *data)
{
    const SymbolSearch *search = data;
    g_autoptr(GArray) symbols =
        (search->recalls ? first_scan_recall(search->recalls, object, search->wanted) : NULL)
            ?: reader_symbols(reader, search->wanted);
    if (search->keeps)
        first_scan_keep(search->keeps, object, symbols);
    if (search->census)
        census_visit(search->census, reader, object, symbols);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GArray) named = ARRAY_OF(Symbol, NULL);
    g_autoptr(GPtrArray) namers = g_ptr_array_new();
    SymbolVisit visit = {search->resolver, reader, object, named, namers};
    FOR_EACH (const Symbol, symbol, symbols) {
        try_redirection(&visit, search->sieve, symbol, candidates);
        spellings_set(&visit.spellings, symbol->name);
        FOR_EACH (Lookup, lookup, sieve_items(search->sieve, symbol->name, candidates))
            if (lookup_may_match(search->resolver, lookup, symbol->name))
                try_symbol(&visit, lookup, symbol);
    }
    spellings_clear(&visit.spellings);
    g_autoptr(GArray) aliases = reader_aliases(reader, named);
    for (unsigned i = 0; i < named->len; i++)
        record_for_valgrind(&visit, namers->pdata[i], &g_array_index(named, Symbol, i), aliases);
}

static bool meets_symbols(const Lookup *lookup)
{
    return lookup->sees & (SEES_FUNCTION | SEES_FUN | SEES_ODR_NAME | SEES_TYPE_NAME | SEES_IMPORT);
}

/* It passes all that anyone wants, so that one scan serves them all. The caller frees. */
static Sieve *sieve_for_scan(Resolver *resolver, const GPtrArray *lookups, const Census *census)
{
    bool is_for_valgrind = false;
    FOR_EACH (const Lookup, lookup, lookups)
        is_for_valgrind |= lookup->sees & SEES_FUN;
    g_autoptr(Sieve) marks =
        is_for_valgrind ? sieve_of_list(valgrind_redirection_marks) : SIEVE_OF(NULL);
    const Sieve *parts[] = {marks,
                            resolver_sieve(resolver, lookups, meets_symbols, TOKENS_OF_NAMES),
                            census ? census_sieve(census) : NULL, NULL};
    return sieve_union(parts);
}

bool symbols_are_at_hand(Resolver *resolver, const GPtrArray *lookups)
{
    const FirstScan *first = resolver->notes->first_scan;
    g_autoptr(Sieve) wanted = first ? sieve_for_scan(resolver, lookups, NULL) : NULL;
    return first && first_scan_covers(first, wanted);
}

void resolve_symbols(Resolver *resolver, const GPtrArray *lookups, Census *census)
{
    g_autoptr(Sieve) wanted = sieve_for_scan(resolver, lookups, census);
    if (sieve_is_empty(wanted))
        return;
    SymbolSearch search = {resolver,
                           resolver_sieve(resolver, lookups, meets_symbols, TOKENS_OF_NAMES),
                           census, wanted};
    const FirstScan *first = resolver->notes->first_scan;
    if (!first)
        search.keeps = resolver->notes->first_scan =
            first_scan_new(resolver->scope, g_steal_pointer(&wanted));
    else if (first_scan_covers(first, wanted))
        search.recalls = first;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    FOR_EACH (Object, object, resolver->scope->objects)
        if (!search.recalls || first_scan_may_hold(first, object, search.wanted))
            g_ptr_array_add(objects, object);
    resolver_round(resolver, objects, visit_symbols, &search);
}
