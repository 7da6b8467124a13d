/*
 * What a log leaves out, from the symbol tables: the mangled name and the object of a function
 * that it names, and the function at a module's offset.
 */
#include "frames.h"

#include "../symbol_search.h"
#include "audit/names.h"
#include "audit/resolve.h"
#include "symtab/code.h"

#include <string.h>

typedef struct {
    /* A GPtrArray of the FoundSymbols that may be a name, by that name without_spaces(). */
    GHashTable *symbols;
    Sieve *all;
    Sieve *demangled; /* passes only what is worth demangling */
} NameLookup;

bool frame_is_demangled(const LogFrame *frame)
{
    const char *name = frame->function;
    return frame->is_valgrind && name && !frame->is_inlined && strcmp(name, "(below main)") != 0 &&
           (strchr(name, '(') || strstr(name, "::"));
}

bool frame_fits_symbol(const LogFrame *frame, const Symbol *symbol)
{
    return ((frame->page_offset - symbol->address) & PAGE_MASK) <= symbol->size;
}

/* ---- Frames that have a name ---- */

/* Demanglers place them differently. */
static char *without_spaces(char *text)
{
    char *kept = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            *kept++ = *at;
    *kept = '\0';
    return text;
}

static bool is_new_or_delete(const char *shown)
{
    return g_str_has_prefix(shown, "operator new") || g_str_has_prefix(shown, "operator delete");
}

/* Text that the symbol of a demangled function must hold. The caller frees. */
static char *mangled_token(const char *shown, const ParsedName *name)
{
    static const char *const codes[2][2] = {{"_Zdl", "_Zda"}, {"_Znw", "_Zna"}};
    if (is_new_or_delete(shown))
        return g_strdup(codes[g_str_has_prefix(shown, "operator new")][strchr(shown, '[') != NULL]);
    if (*name->word && !(name->is_special && name->is_standard))
        return g_strdup_printf("%zu%s", strlen(name->word), name->word);
    g_auto(GStrv) tokens = spelling_tokens((Pattern){PATTERN_SUBSTRING, shown});
    const char *longest = longest_of(tokens);
    return g_strdup(strlen(longest) > strlen("_ZN") ? longest : "_ZN");
}

static bool is_rust_symbol(const char *symbol)
{
    return name_is_mangled(symbol) && (symbol[1] == 'R' || name_rust_hash(symbol));
}

/* Rust's names show no parameters, and their last word stands in the symbol as it is. */
static void add_rust_token(Sieve *sieve, const char *shown)
{
    const char *last = g_strrstr(shown, "::");
    if (!last || strchr(last, ')'))
        return;
    last += strspn(last, ":{");
    g_autofree char *word = g_strndup(last, strcspn(last, "{}<#:."));
    if (*word)
        sieve_add(sieve, word, NULL);
}

/* Returns the array that its symbols will be put in. */
static GPtrArray *add_name(NameLookup *lookup, const char *shown)
{
    g_autofree char *key = without_spaces(g_strdup(shown));
    GPtrArray *symbols = g_hash_table_lookup(lookup->symbols, key);
    if (symbols)
        return symbols;
    g_auto(ParsedName) name = name_parse(shown);
    bool is_demangled = strchr(shown, '(') || name.count > 1;
    g_autofree char *token = is_demangled ? mangled_token(shown, &name) : NULL;
    sieve_add(lookup->all, token ?: shown, NULL);
    add_rust_token(lookup->all, shown);
    if (token)
        sieve_add(lookup->demangled, token, NULL);
    g_hash_table_insert(lookup->symbols, g_steal_pointer(&key), symbols = g_ptr_array_new());
    return symbols;
}

static void want_name(const NameLookup *lookup, const char *key, GPtrArray *items)
{
    GPtrArray *symbols = g_hash_table_lookup(lookup->symbols, key);
    if (symbols && !g_ptr_array_find(items, symbols, NULL))
        g_ptr_array_add(items, symbols);
}

/* A sanitizer may show a clone, a static C++ function or an interceptor by its bare name. */
static void filter_names(const Symbol *symbol, const Object *object G_GNUC_UNUSED, GPtrArray *items,
                         void *data)
{
    const NameLookup *lookup = data;
    want_name(lookup, symbol->name, items);
    want_name(lookup, without_interceptor_prefix(symbol->name), items);
    g_autofree char *base = g_strndup(symbol->name, symbol_base_length(symbol->name));
    want_name(lookup, base, items);
    if (!name_is_mangled(base))
        return;
    g_autoptr(GString) shown = g_string_new(NULL);
    if (is_rust_symbol(base) && demangle_rust_v0(base, shown))
        want_name(lookup, without_spaces(shown->str), items);
    if (symbol->is_local) {
        NameShape shape;
        name_shape_of_symbol(base, &shape);
        want_name(lookup, name_last_word(shape.stem), items);
    }
    if (!sieve_passes(lookup->demangled, base, strlen(base)))
        return;
    if (demangle(base, shown) != DEMANGLE_FAILED)
        want_name(lookup, without_spaces(shown->str), items);
    if (strcmp(base, symbol->name) != 0 && demangle(symbol->name, shown) != DEMANGLE_FAILED)
        want_name(lookup, without_spaces(shown->str), items);
}

static bool is_module(const Object *object, const char *module)
{
    FOR_EACH (const char, path, object->paths)
        if (strcmp(path_base(path), path_base(module)) == 0)
            return true;
    return strcmp(object->name, path_base(module)) == 0;
}

/* Valgrind shows a symbol whole, so none of the sanitizers' shorter spellings will do. */
static bool may_be_frame(const FoundSymbol *found, const LogFrame *frame)
{
    const char *name = found->symbol.name;
    if (frame->module && !is_module(found->object, frame->module))
        return false;
    if (!frame->is_valgrind)
        return true;
    if (frame->symbol)
        return strcmp(name, frame->symbol) == 0;
    return is_rust_symbol(name) ||
           (name_is_mangled(name) &&
            (name_clone_suffix(name) != NULL) == (strstr(frame->function, "[clone") != NULL));
}

/* How well the symbol suits the frame; 0 if it cannot be its function. */
static unsigned rank_of(const FoundSymbol *found, const LogFrame *frame)
{
    /* The other programs of a tree have a main too, but the one that ran is given with --bin. */
    bool is_main_of_bin = found->object->is_bin && strcmp(found->symbol.name, "main") == 0;
    return may_be_frame(found, frame)
               ? 1 + frame_fits_symbol(frame, &found->symbol) + 2 * is_main_of_bin
               : 0;
}

static void choose_symbol(Logs *logs, LogFrame *frame, const GPtrArray *found)
{
    /* Of two aliases the first by name is kept, as Valgrind prefers C1 to C2. */
    const FoundSymbol *best = NULL;
    unsigned best_rank = 0;
    FOR_EACH (const FoundSymbol, next, found) {
        unsigned rank = rank_of(next, frame);
        best = rank > best_rank ? next : best;
        best_rank = MAX(best_rank, rank);
    }
    if (!best)
        return;
    bool fits = frame_fits_symbol(frame, &best->symbol);
    bool has_rival_name = false, has_rival_object = false, is_in_other_bin = false;
    FOR_EACH (const FoundSymbol, next, found) {
        const char *name = next->symbol.name;
        bool is_elsewhere = next->object != best->object;
        is_in_other_bin |= is_elsewhere && next->object->is_bin;
        if (rank_of(next, frame) < best_rank)
            continue;
        frame->is_interceptor |=
            fits && !frame->is_valgrind && without_interceptor_prefix(name) != name;
        has_rival_object |= is_elsewhere;
        has_rival_name |= (is_elsewhere || next->symbol.address != best->symbol.address) &&
                          strcmp(name, best->symbol.name) != 0;
    }
    if (!has_rival_name)
        frame->symbol = logs_string(logs, best->symbol.name);
    if (has_rival_object)
        return;
    FrameDetail *detail = frame->detail;
    frame->object = best->object;
    frame->is_same_build = fits;
    detail->address = fits && !has_rival_name ? best->symbol.address : 0;
    detail->size = best->symbol.size;
    detail->is_local = best->symbol.is_local;
    /* Two C++ functions of one symbol are copies of one inline function. */
    detail->has_own_namesake = is_in_other_bin && !name_is_mangled(best->symbol.name);
    detail->needs_debug_file = !(best->symbol.tables & (TABLE_DYNSYM | TABLE_SYMTAB));
}

/* Of one of Valgrind's own operators, which are in no audited object; else NULL. */
static const char *replacement_symbol(const char *shown)
{
    g_autofree char *wanted = without_spaces(g_strdup(shown));
    g_autoptr(GString) name = g_string_new(NULL);
    for (const OwnFrame *own = valgrind_own_frames(); own->name; own++)
        if (demangle(own->name, name) >= DEMANGLE_PLAIN &&
            strcmp(without_spaces(name->str), wanted) == 0)
            return own->name;
    return NULL;
}

static void find_named(Logs *logs)
{
    g_autoptr(GHashTable) symbols = STRING_TABLE(g_ptr_array_unref);
    g_autoptr(Sieve) all = sieve_new(), demangled = sieve_new();
    NameLookup lookup = {symbols, all, demangled};
    g_autofree GPtrArray **by_frame = g_new0(GPtrArray *, logs->frames->len);
    FOR_EACH (const LogFrame, frame, logs->frames)
        if (frame->function && !frame->is_inlined)
            by_frame[frame->index] = add_name(&lookup, frame->function);
    sieve_seal(all);
    sieve_seal(demangled);
    g_autoptr(GArray) found = search_symbols(logs->context.scope, all, filter_names, &lookup);
    FOR_EACH (FoundSymbol, symbol, found)
        g_ptr_array_add(symbol->item, symbol);
    FOR_EACH (LogFrame, frame, logs->frames)
        choose_symbol(logs, frame, by_frame[frame->index]);
}

/* ---- Frames that have only a module ---- */

/* Without a build id, it must be the very file, and not have been built since. */
static bool is_same_build(const Logs *logs, const Object *object, const LogFrame *frame)
{
    if (frame->build_id)
        return g_strcmp0(frame->build_id, object->build_id) == 0;
    g_autofree char *path = g_canonicalize_filename(frame->module, NULL);
    bool is_same_file = !strchr(frame->module, '/') ||
                        g_ptr_array_find_with_equal_func(object->paths, path, g_str_equal, NULL);
    return is_same_file && is_module(object, frame->module) &&
           object->stamp.modified_ns <= logs->oldest_ns;
}

static void find_module(Logs *logs, LogFrame *frame, GHashTable *known)
{
    const GPtrArray *objects = logs->context.scope->objects;
    g_autofree char *key = g_strconcat(frame->build_id ?: "", " ", frame->module, NULL);
    const LogFrame *like = g_hash_table_lookup(known, key);
    if (like) {
        frame->object = like->object;
        frame->is_same_build = like->is_same_build;
        return;
    }
    g_hash_table_insert(known, g_steal_pointer(&key), frame);
    for (unsigned i = 0; i < objects->len && !frame->is_same_build; i++) {
        frame->is_same_build = is_same_build(logs, objects->pdata[i], frame);
        if (frame->is_same_build || (!frame->object && is_module(objects->pdata[i], frame->module)))
            frame->object = objects->pdata[i];
    }
}

static void name_offsets(Logs *logs, Object *object, const GPtrArray *frames)
{
    g_autoptr(Reader) reader = reader_open(logs->context.scope, object);
    if (!reader)
        return;
    g_autoptr(Code) code = code_open(reader);
    FOR_EACH (LogFrame, frame, frames) {
        g_autoptr(GArray) around =
            code_symbols_in(code, (Bounds){frame->offset, frame->offset + 1});
        /* The last is the innermost. */
        FOR_EACH (const Symbol, symbol, around) {
            if (symbol->kind != SYMBOL_FUNCTION)
                continue;
            frame->symbol = logs_string(logs, symbol->name);
            frame->detail->address = symbol->address;
            frame->detail->is_local = symbol->is_local;
        }
    }
}

static void find_unnamed(Logs *logs)
{
    g_autoptr(GHashTable) known = STRING_TABLE(NULL);
    g_autoptr(GHashTable) by_object = lists_by_pointer();
    FOR_EACH (LogFrame, frame, logs->frames) {
        if (!frame->module || frame->object)
            continue;
        find_module(logs, frame, known);
        if (!frame->function && frame->offset && frame->is_same_build)
            lists_add(by_object, frame->object, frame);
    }
    FOR_EACH_ENTRY (Object, object, const GPtrArray, frames, by_object)
        name_offsets(logs, object, frames);
}

/* The program in scope that the frame's module is another build of; NULL if there is none. */
static const Object *other_build(const Scope *scope, const LogFrame *frame)
{
    const Object *namesake = NULL;
    FOR_EACH (const Object, object, scope->objects) {
        if (g_strcmp0(object->build_id, frame->build_id) == 0)
            return NULL;
        if (object->is_bin && object->build_id && is_module(object, frame->module))
            namesake = object;
    }
    return namesake;
}

static void warn_of_other_builds(const Logs *logs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* build ids, and objects */
    FOR_EACH (const LoggedReport, report, logs->reports) {
        for (unsigned n = 0; n < report->frame_count; n++) {
            const LogFrame *frame = report->frames[n];
            if (!frame->build_id || !frame->module ||
                !g_hash_table_add(seen, (void *)frame->build_id))
                continue;
            const Object *object = other_build(logs->context.scope, frame);
            if (object && g_hash_table_add(seen, (void *)object))
                logs_warn(logs,
                          "%s: the log is of another build of %s (build id "
                          "%s, not %s); give --bin the program that ran",
                          report->log, object->name, frame->build_id, object->build_id);
        }
    }
}

void find_frame_symbols(Logs *logs)
{
    FOR_EACH (LogFrame, frame, logs->frames) {
        if (!frame->is_valgrind || frame->symbol)
            continue;
        if (!frame_is_demangled(frame))
            frame->symbol = frame->function;
        else if (is_new_or_delete(frame->function))
            frame->symbol = replacement_symbol(frame->function);
    }
    if (logs->context.scope->objects->len == 0)
        return;
    warn_of_other_builds(logs);
    find_named(logs);
    find_unnamed(logs);
}
