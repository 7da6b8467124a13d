/* Matches patterns with what only DWARF knows: inlined functions and the paths of sources. */
#include "resolver_private.h"

#include "audit/names.h"

static ObjectStanding standing_of(const Object *object)
{
    return object->is_bin         ? STANDING_BIN
           : object->is_requested ? STANDING_REQUESTED
                                  : STANDING_NEEDED;
}

typedef struct {
    const DwarfSearch *search;
    const Sieve *sieve;
    const Object *object;
    GPtrArray *candidates;
    GHashTable *seen;
    Spellings spellings;
} DwarfVisit;

static bool wants_functions(const Lookup *lookup)
{
    return lookup_is_open(lookup) && (lookup->sees & (SEES_FUNCTION | SEES_FUN));
}

static bool wants_sources_of_bins(const Lookup *lookup)
{
    return lookup->sees & (SEES_SOURCE | SEES_SRC);
}

static bool wants_sources_of_requested(const Lookup *lookup)
{
    bool names_library =
        answer_group(&lookup->answer, HIT_MODULE, FIT_NAME) && !strstr(lookup->pattern.text, ".so");
    return wants_sources_of_bins(lookup) && (lookup_is_open(lookup) || names_library);
}

static bool wants_all_sources(const Lookup *lookup)
{
    return wants_sources_of_bins(lookup) && lookup_is_open(lookup);
}

DwarfSearch dwarf_search_plan(Resolver *resolver, const GPtrArray *lookups)
{
    static const LookupTest wants_sources[STANDINGS] = {
        wants_sources_of_bins, wants_sources_of_requested, wants_all_sources};
    DwarfSearch search = {resolver, SIZE_MAX,
                          resolver_sieve(resolver, lookups, wants_functions, TOKENS_OF_NAMES)};
    FOR_EACH (const Lookup, lookup, lookups) {
        g_auto(GStrv) pieces = wants_functions(lookup) ? pattern_pieces(lookup->pattern) : NULL;
        if (pieces)
            search.shortest = MIN(search.shortest, strlen(longest_of(pieces)));
    }
    FOR_EACH (const Object, object, resolver->scope->objects) {
        ObjectStanding standing = standing_of(object);
        if (object->has_dwarf && !search.sources[standing])
            search.sources[standing] =
                resolver_sieve(resolver, lookups, wants_sources[standing], TOKENS_OF_PATHS);
    }
    return search;
}

bool dwarf_search_wants(const DwarfSearch *search, const Object *object)
{
    return object->has_dwarf && !(sieve_is_empty(search->functions) &&
                                  sieve_is_empty(search->sources[standing_of(object)]));
}

static void record(const DwarfVisit *visit, Lookup *lookup, Match match)
{
    match.object = visit->object;
    match.from_debug_file = visit->object->debug_host_path && match.kind != HIT_SHADOWED;
    answer_record(visit->search->resolver, lookup, &match);
}

/* ---- Functions ---- */

/* `text` may only end in the name, so where the pattern must begin says nothing. */
static bool may_end_in_match(DwarfVisit *visit, const Lookup *lookup, const char *text)
{
    if (!lookup_may_match(visit->search->resolver, lookup, text))
        return false;
    const char *pattern = lookup->pattern.text;
    bool is_glob = lookup->pattern.syntax == PATTERN_GLOB;
    g_autofree char *loose =
        is_glob ? g_strconcat("*", pattern, NULL) : pattern_without_anchors(pattern);
    Pattern anywhere = {lookup->pattern.syntax, loose};
    if (pattern_matches(anywhere, text, NULL))
        return true;
    for (const char *name = text, *shown = NULL; !is_glob && (name = strchr(name, '_')); name++) {
        if (!name_is_mangled(name))
            continue;
        spellings_set(&visit->spellings, name);
        if (spellings_match(&visit->spellings, lookup->pattern, &shown))
            return true;
    }
    return false;
}

static bool may_name_function(const char *text, void *data)
{
    DwarfVisit *visit = data;
    FOR_EACH (const Lookup, lookup, sieve_items(visit->sieve, text, visit->candidates))
        if (may_end_in_match(visit, lookup, text))
            return true;
    return false;
}

static bool names_function(const char *name, void *data)
{
    DwarfVisit *visit = data;
    const char *shown = NULL;
    spellings_set(&visit->spellings, name);
    /* The candidates are still those of the text that `name` is the end of. */
    FOR_EACH (const Lookup, lookup, visit->candidates)
        if (pattern_matches(lookup->pattern, name, NULL) ||
            (!(lookup->sees & SEES_FUN) &&
             spellings_match(&visit->spellings, lookup->pattern, &shown)))
            return true;
    return false;
}

static void try_name(DwarfVisit *visit, const DwarfFunction *function)
{
    FOR_EACH (Lookup, lookup, sieve_items(visit->sieve, function->name, visit->candidates)) {
        bool is_valgrind = lookup->sees & SEES_FUN;
        if ((is_valgrind ? !function->is_inlined : function->is_dropped) ||
            !pattern_matches(lookup->pattern, function->name, NULL))
            continue;
        /* LLVM names a real frame after its symbol. */
        unsigned shown = function->is_inlined ? SHOWN_ALWAYS : SHOWN_LIBBACKTRACE;
        if (!is_valgrind && function->linkage_name && name_is_mangled(function->linkage_name))
            shown = SHOWN_BY_OPTION;
        record(visit, lookup,
               (Match){function->is_inlined ? HIT_INLINED : HIT_FUNCTION,
                       fit_in_name(lookup->pattern, function->name), shown, NULL, function->name,
                       .detail = is_valgrind ? function->linkage_name : NULL});
    }
}

static void try_linkage_name(DwarfVisit *visit, const DwarfFunction *function)
{
    const char *name = function->linkage_name;
    spellings_set(&visit->spellings, name);
    FOR_EACH (Lookup, lookup, sieve_items(visit->sieve, name, visit->candidates)) {
        Match match = {.kind = function->is_inlined ? HIT_INLINED : HIT_FUNCTION, .name = name};
        if (!lookup_may_match(visit->search->resolver, lookup, name))
            continue;
        if (!(lookup->sees & SEES_FUN)) {
            match.shown = spellings_match(&visit->spellings, lookup->pattern, &match.name);
            match.fit = fit_in_name(lookup->pattern, match.name);
        } else if (function->is_inlined && pattern_matches(lookup->pattern, name, NULL)) {
            match.kind = HIT_SHADOWED;
            match.detail = "it is inlined, and Valgrind gives an inlined call its bare name";
            match.instead = function->name;
        }
        if (match.shown || match.kind == HIT_SHADOWED)
            record(visit, lookup, match);
    }
}

static void try_function(const DwarfFunction *function, void *data)
{
    DwarfVisit *visit = data;
    /* One function is inlined in many places; its strings are the same ones in all. */
    uintptr_t key = (uintptr_t)(function->linkage_name ?: function->name) * 4 +
                    (function->is_dropped ? 2 : function->is_inlined);
    if (!g_hash_table_add(visit->seen, GSIZE_TO_POINTER(key)))
        return;
    if (function->name)
        try_name(visit, function);
    if (function->linkage_name && !function->is_dropped)
        try_linkage_name(visit, function);
}

/* ---- Sources ---- */

static bool has_line(const DwarfSource *source, unsigned line)
{
    FOR_EACH (const unsigned, known, source->lines)
        if (*known == line)
            return true;
    return false;
}

static bool valgrind_source_matches(const Lookup *lookup, const DwarfSource *source, Match *match)
{
    /* Other compilers than gcc may leave directories in the file's entry. */
    const char *name = source->from_gcc ? source->file_name : source->path;
    while (name && !pattern_matches(lookup->pattern, name, NULL))
        name = (name = strchr(name, '/')) ? name + 1 : NULL;
    *match = (Match){HIT_SOURCE, FIT_NAME, SHOWN_ALWAYS, NULL, name};
    if (name && lookup->source_line && !has_line(source, lookup->source_line)) {
        match->kind = HIT_SHADOWED;
        match->detail = "no code is on that line";
    }
    return name != NULL;
}

static bool sanitizer_source_matches(const Lookup *lookup, const DwarfSource *source,
                                     const char *whole, Match *match)
{
    const char *root = source->compile_dir;
    bool is_below = root && g_str_has_prefix(whole, root) && whole[strlen(root)] == '/';
    const struct {
        const char *path;
        unsigned shown;
    } forms[] = {
        {whole, whole == source->path ? SHOWN_ALWAYS : SHOWN_LLVM},
        {source->path, SHOWN_LIBBACKTRACE},
        {is_below ? whole + strlen(root) + 1 : "",
         lookup->sees & SEES_CHECK_FILE ? SHOWN_ALWAYS : SHOWN_BY_OPTION},
        {path_base(whole), SHOWN_BY_OPTION},
    };
    *match = (Match){.kind = HIT_SOURCE};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (pattern_matches(lookup->pattern, forms[i].path, NULL)) {
            match->name = match->name ?: forms[i].path;
            match->shown |= forms[i].shown;
        }
    }
    match->fit = match->name ? fit_in_path(lookup->pattern, match->name, root) : FIT_NAME;
    return match->name != NULL;
}

static void try_source(const DwarfSource *source, void *data)
{
    DwarfVisit *visit = data;
    g_autofree char *joined = *source->path != '/' && source->compile_dir
                                  ? g_strconcat(source->compile_dir, "/", source->path, NULL)
                                  : NULL;
    const char *whole = joined ?: source->path;
    bool is_new = g_hash_table_add(visit->seen, g_strdup(whole));
    FOR_EACH (Lookup, lookup, sieve_items(visit->sieve, whole, visit->candidates)) {
        Match match;
        /* Each unit has its own lines of a header. */
        if ((is_new || lookup->source_line) &&
            (lookup->sees & SEES_SRC ? valgrind_source_matches(lookup, source, &match)
                                     : sanitizer_source_matches(lookup, source, whole, &match)))
            record(visit, lookup, match);
    }
}

void dwarf_search_visit(const DwarfSearch *search, Reader *reader, const Object *object)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    DwarfVisit visit = {search, search->functions, object, candidates, names};
    reader_each_function(
        reader,
        &(NameSearch){visit.sieve, may_name_function, &visit, search->shortest, names_function},
        try_function, &visit);

    g_autoptr(GHashTable) paths = STRING_TABLE(NULL);
    visit.seen = paths;
    visit.sieve = search->sources[standing_of(object)];
    reader_each_source(reader, visit.sieve, try_source, &visit);
    spellings_clear(&visit.spellings);
}
