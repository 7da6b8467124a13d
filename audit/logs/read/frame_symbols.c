/*
 * What a log leaves out, from the symbol tables: the mangled name and the object of a function
 * that it names, and the function at a module's offset.
 */
#include "frames.h"

#include "../symbol_search.h"
#include "audit/names.h"

#include <string.h>

/* The frames that show one name, and the symbols that may be it. */
typedef struct {
    GPtrArray *frames; /* LogFrame * */
    GPtrArray *found;  /* FoundSymbol * */
} FramesOfName;

typedef struct {
    GHashTable *groups; /* by the name without its spaces, which demanglers place differently */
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

static char *without_spaces(char *text)
{
    char *kept = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            *kept++ = *at;
    *kept = '\0';
    return text;
}

static void name_group_free(void *data)
{
    FramesOfName *group = data;
    g_ptr_array_unref(group->frames);
    g_ptr_array_unref(group->found);
    g_free(group);
}

/* Text that the symbol of a demangled function must hold. The caller frees. */
static char *mangled_token(const char *shown, const ParsedName *name)
{
    if (g_str_has_prefix(shown, "operator new") || g_str_has_prefix(shown, "operator delete"))
        return g_strndup(shown[strlen("operator ")] == 'n' ? strchr(shown, '[') ? "_Zna" : "_Znw"
                         : strchr(shown, '[')              ? "_Zda"
                                                           : "_Zdl",
                         strlen("_Znw"));
    if (*name->word && !(name->is_special && name->is_standard))
        return g_strdup_printf("%zu%s", strlen(name->word), name->word);
    g_auto(GStrv) tokens = spelling_tokens((Pattern){PATTERN_SUBSTRING, shown});
    const char *longest = "_ZN";
    for (char **token = tokens; *token; token++)
        longest = strlen(*token) > strlen(longest) ? *token : longest;
    return g_strdup(longest);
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

static void add_name(NameLookup *lookup, LogFrame *frame)
{
    g_autofree char *key = without_spaces(g_strdup(frame->function));
    FramesOfName *group = g_hash_table_lookup(lookup->groups, key);
    if (!group) {
        group = g_memdup2(&(FramesOfName){g_ptr_array_new(), g_ptr_array_new()}, sizeof *group);
        g_hash_table_insert(lookup->groups, g_steal_pointer(&key), group);
        g_auto(ParsedName) name = name_parse(frame->function);
        bool is_demangled = strchr(frame->function, '(') || name.count > 1;
        g_autofree char *token = is_demangled ? mangled_token(frame->function, &name) : NULL;
        sieve_add(lookup->all, token ?: frame->function, NULL);
        add_rust_token(lookup->all, frame->function);
        if (token)
            sieve_add(lookup->demangled, token, NULL);
    }
    g_ptr_array_add(group->frames, frame);
}

static void want_name(const NameLookup *lookup, const char *key, GPtrArray *items)
{
    FramesOfName *group = g_hash_table_lookup(lookup->groups, key);
    if (group && !g_ptr_array_find(items, group, NULL))
        g_ptr_array_add(items, group);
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
    for (unsigned i = 0; i < object->paths->len; i++)
        if (strcmp(path_base(object->paths->pdata[i]), path_base(module)) == 0)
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

/* Two C++ functions of one symbol are copies of one inline function. */
static bool has_own_namesake(const FoundSymbol *function, const GPtrArray *found)
{
    for (unsigned i = 0; i < found->len && !name_is_mangled(function->symbol.name); i++) {
        const Object *object = ((const FoundSymbol *)found->pdata[i])->object;
        if (object->is_bin && object != function->object)
            return true;
    }
    return false;
}

/* The other programs of a tree have a main too, but the one that ran is given with --bin. */
static bool is_main_of_bin(const FoundSymbol *found)
{
    return found->object->is_bin && strcmp(found->symbol.name, "main") == 0;
}

static void choose_symbol(Logs *logs, LogFrame *frame, const GPtrArray *found)
{
    bool is_in_bin = false;
    FOR_EACH (const FoundSymbol, next, found)
        is_in_bin |= is_main_of_bin(next) && may_be_frame(next, frame);
    const FoundSymbol *best = NULL;
    bool fits = false, has_rival_name = false, has_rival_object = false, is_intercepted = false;
    FOR_EACH (const FoundSymbol, next, found) {
        const char *name = next->symbol.name;
        bool next_fits = frame_fits_symbol(frame, &next->symbol);
        if (!may_be_frame(next, frame) || next_fits < fits || (is_in_bin && !next->object->is_bin))
            continue;
        is_intercepted |= next_fits && without_interceptor_prefix(name) != name;
        if (!best || next_fits > fits) {
            has_rival_name = has_rival_object = false;
            fits = next_fits;
            best = next;
        }
        /* Of two aliases the first by name is kept, as Valgrind prefers C1 to C2. */
        bool is_alias =
            next->object == best->object && next->symbol.address == best->symbol.address;
        has_rival_object |= next->object != best->object;
        has_rival_name |= !is_alias && strcmp(name, best->symbol.name) != 0;
    }
    if (!best)
        return;
    frame->is_interceptor = is_intercepted && !frame->is_valgrind;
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
    detail->has_own_namesake = has_own_namesake(best, found);
    detail->needs_debug_file = !(best->symbol.tables & (TABLE_DYNSYM | TABLE_SYMTAB));
}

static void keep_own_frame(const OwnFrame *own, const NameLookup *lookup)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    if (demangle(own->name, shown) < DEMANGLE_PLAIN)
        return;
    const FramesOfName *group = g_hash_table_lookup(lookup->groups, without_spaces(shown->str));
    for (unsigned i = 0; group && i < group->frames->len; i++) {
        LogFrame *frame = group->frames->pdata[i];
        if (frame->is_valgrind && !frame->symbol && g_str_has_prefix(frame->function, "operator"))
            frame->symbol = own->name;
    }
}

static void find_named(Logs *logs)
{
    g_autoptr(GHashTable) groups = STRING_TABLE(name_group_free);
    g_autoptr(Sieve) all = sieve_new(), demangled = sieve_new();
    NameLookup lookup = {groups, all, demangled};
    bool has_objects = logs->context.scope->objects->len > 0;
    FOR_EACH (LogFrame, frame, logs->frames) {
        if (frame->is_valgrind && !frame->symbol && !frame_is_demangled(frame))
            frame->symbol = frame->function;
        if (frame->function && !frame->is_inlined &&
            (has_objects || g_str_has_prefix(frame->function, "operator ")))
            add_name(&lookup, frame);
    }
    sieve_seal(all);
    sieve_seal(demangled);
    for (const OwnFrame *own = valgrind_own_frames(); own->name; own++)
        keep_own_frame(own, &lookup);

    g_autoptr(GArray) found = search_symbols(logs->context.scope, all, filter_names, &lookup);
    FOR_EACH (FoundSymbol, symbol, found)
        g_ptr_array_add(((FramesOfName *)symbol->item)->found, symbol);
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const FramesOfName *group = value;
        for (unsigned i = 0; i < group->frames->len; i++)
            choose_symbol(logs, group->frames->pdata[i], group->found);
    }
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

static const Symbol *symbol_around(const GArray *symbols, uint64_t address)
{
    enum {
        MOST_NESTED = 16 /* labels and aliases that may lie between a function's start and there */
    };
    unsigned after = symbols_first_at(symbols, address + 1);
    for (unsigned i = after; i-- > 0 && after - i <= MOST_NESTED;) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        if (symbol->kind == SYMBOL_FUNCTION && address - symbol->address < symbol->size)
            return symbol;
    }
    return NULL;
}

static void name_offsets(Logs *logs, Object *object, const GPtrArray *frames)
{
    g_autoptr(Reader) reader = reader_open(logs->context.scope, object);
    g_autoptr(GArray) symbols = reader ? reader_symbols(reader, NULL) : NULL;
    for (unsigned i = 0; symbols && i < frames->len; i++) {
        LogFrame *frame = frames->pdata[i];
        const Symbol *symbol = symbol_around(symbols, frame->offset);
        if (!symbol)
            continue;
        frame->symbol = logs_string(logs, symbol->name);
        frame->detail->address = symbol->address;
        frame->detail->is_local = symbol->is_local;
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
        if (frame->function || !frame->offset || !frame->is_same_build)
            continue;
        if (!g_hash_table_contains(by_object, frame->object))
            g_hash_table_insert(by_object, (void *)frame->object, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_object, frame->object), frame);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_object);
    for (void *object, *frames; g_hash_table_iter_next(&each, &object, &frames);)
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
                g_ptr_array_add(logs->warnings,
                                g_strdup_printf("%s: the log is of another build of %s (build id "
                                                "%s, not %s); give --bin the program that ran",
                                                report->log, object->name, frame->build_id,
                                                object->build_id));
        }
    }
}

void find_frame_symbols(Logs *logs)
{
    warn_of_other_builds(logs);
    find_named(logs);
    if (logs->context.scope->objects->len > 0)
        find_unnamed(logs);
}
