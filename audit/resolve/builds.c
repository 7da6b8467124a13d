#include "audit/builds.h"

#include "resolver_private.h"

#include "audit/words.h"
#include "symtab/code.h"
#include "symtab/demangle.h"

#include <string.h>

/* Every runtime defines it, and no instrumented code calls it. */
#define RUNTIME_MARK "__sanitizer_set_report_path"

typedef enum {
    ASK_HANDLERS = 1 << 0,
    ASK_WORDS = 1 << 1,
    ASK_ALLOCATORS = 1 << 2,
    ASK_CALLED = 1 << 3,
} Asked;

typedef struct {
    char *name, *source;
} DefinedAllocator;

/* What is kept of one object. Each array is NULL unless it was asked for. */
typedef struct {
    unsigned asked;      /* Asked bits */
    GPtrArray *handlers; /* of checks, which it calls; also NULL if that cannot be told */
    GPtrArray *words;    /* those of Builds.words that it holds, if it holds a runtime */
    GArray *allocators;  /* DefinedAllocator */
    GPtrArray *called;   /* its functions that `caller` imports */
    const Object *caller;
} Build;

struct Builds {
    Resolver *resolver;
    Build *objects;      /* by index */
    GPtrArray *programs; /* Object *: the --bin objects, and the runtimes that they need */
    GHashTable *words;   /* char *, borrowed: by which a runtime shows its tool and its age */
    GHashTable *imports; /* the name of a function to the first --bin that imports it */
};

static GPtrArray *new_strings(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static void allocator_clear(void *data)
{
    g_free(((DefinedAllocator *)data)->name);
    g_free(((DefinedAllocator *)data)->source);
}

static bool holds_string(GPtrArray *strings, const char *text)
{
    return strings && g_ptr_array_find_with_equal_func(strings, text, g_str_equal, NULL);
}

/* ---- Reading ---- */

static bool is_ubsan_handler(const char *name, void *data G_GNUC_UNUSED)
{
    return g_str_has_prefix(name, "__ubsan_handle_");
}

static void add_handler(uint64_t site G_GNUC_UNUSED, const char *name, void *handlers)
{
    if (!holds_string(handlers, name))
        g_ptr_array_add(handlers, g_strdup(name));
}

static GPtrArray *read_handlers(Reader *reader, const Object *object)
{
    g_autoptr(Sieve) sieve = SIEVE_OF("__ubsan_handle_", "__tsan_init");
    g_autoptr(GArray) symbols = reader_symbols(reader, sieve);
    g_autoptr(GPtrArray) handlers = new_strings();
    bool defines_all = false;
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind != SYMBOL_IMPORT && is_ubsan_handler(symbol->name, NULL))
            defines_all = true;
        else
            add_handler(0, symbol->name, handlers);
    }
    /* A program may hold its runtime, and be stripped of every trace of it. */
    if ((object->gaps & GAP_SYMBOLS) || (defines_all && !object_is_decodable(object)) ||
        (object->is_program && !object->has_symtab && symbols->len == 0))
        return NULL;
    /* Where the runtime is linked in, only the calls tell which handlers are in use. */
    g_autoptr(Code) code = defines_all ? code_open(reader) : NULL;
    if (code)
        code_each_call_site(code, is_ubsan_handler, add_handler, handlers);
    return g_steal_pointer(&handlers);
}

static GPtrArray *read_words(const Builds *builds, Reader *reader)
{
    g_autoptr(Sieve) sieve = SIEVE_OF(RUNTIME_MARK);
    g_autoptr(GArray) marks = reader_symbols(reader, sieve);
    bool is_runtime = false;
    FOR_EACH (const Symbol, symbol, marks)
        is_runtime |= symbol->kind == SYMBOL_FUNCTION;
    GPtrArray *words = new_strings();
    FOR_EACH_KEY (const char, word, builds->words)
        if (is_runtime && reader_may_hold_string(reader, word))
            g_ptr_array_add(words, g_strdup(word));
    return words;
}

static GArray *read_allocators(const ProjectCode *project, Reader *reader)
{
    g_autofree const char **wrappers = known_wrappers(project);
    g_autoptr(Sieve) sieve = sieve_of_list(wrappers);
    g_autoptr(GArray) symbols = reader_symbols(reader, sieve);
    GArray *allocators = ARRAY_OF(DefinedAllocator, allocator_clear);
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind != SYMBOL_FUNCTION || !g_strv_contains(wrappers, symbol->name))
            continue;
        char *source = reader_source_at(reader, symbol->address);
        if (source)
            g_array_append_val(allocators, ((DefinedAllocator){g_strdup(symbol->name), source}));
    }
    return allocators;
}

static void read_called(const Builds *builds, Reader *reader, const Object *object, Build *build)
{
    g_autoptr(GArray) exports = reader_exports(reader, NULL);
    g_autoptr(GString) spelt = g_string_new(NULL);
    build->called = new_strings();
    FOR_EACH (const Symbol, symbol, exports) {
        const Object *caller = symbol->kind == SYMBOL_FUNCTION
                                   ? g_hash_table_lookup(builds->imports, symbol->name)
                                   : NULL;
        if (!caller || !g_ptr_array_find(caller->needs, object, NULL) ||
            (build->caller && build->caller != caller))
            continue;
        build->caller = caller;
        bool is_demangled = demangle(symbol->name, spelt) >= DEMANGLE_PLAIN;
        g_ptr_array_add(build->called, g_strdup(is_demangled ? spelt->str : symbol->name));
    }
    g_ptr_array_sort(build->called, compare_strings);
}

static void read_imports(Reader *reader, const Object *object, void *data)
{
    Builds *builds = data;
    g_autoptr(GArray) symbols = reader_exports(reader, NULL);
    pthread_mutex_lock(&builds->resolver->lock);
    FOR_EACH (const Symbol, symbol, symbols) {
        const Object *other = g_hash_table_lookup(builds->imports, symbol->name);
        if (symbol->kind == SYMBOL_IMPORT && (!other || object->index < other->index))
            g_hash_table_insert(builds->imports, g_strdup(symbol->name), (void *)object);
    }
    pthread_mutex_unlock(&builds->resolver->lock);
}

static void read_build(Reader *reader, const Object *object, void *data)
{
    const Builds *builds = data;
    Build *build = &builds->objects[object->index];
    if (build->asked & ASK_HANDLERS)
        build->handlers = read_handlers(reader, object);
    if (build->asked & ASK_WORDS)
        build->words = read_words(builds, reader);
    if (build->asked & ASK_ALLOCATORS)
        build->allocators = read_allocators(&builds->resolver->settings.project, reader);
    if (build->asked & ASK_CALLED)
        read_called(builds, reader, object, build);
}

/* ---- Asking ---- */

/* Of a rule's one pattern; NULL if it has more, or none that is read. */
static const Answer *sole_answer(const Resolution *resolution)
{
    const Lookup *lookup =
        resolution->rule->depth == 1 && !rule_dialect(resolution->rule)->has_blocks
            ? resolution->frames[0].lookup
            : NULL;
    return lookup ? &lookup->answer : NULL;
}

/* The libraries that the last such frame of a leak rule names; NULL if none does. */
static const GArray *named_libraries(const Resolution *resolution)
{
    for (unsigned i = resolution->rule->depth; rule_is_leak(resolution->rule) && i-- > 0;) {
        const Lookup *lookup = resolution->frames[i].lookup;
        const HitGroup *group = lookup ? answer_group(&lookup->answer, HIT_MODULE, FIT_NAME) : NULL;
        if (group)
            return group->objects;
    }
    return NULL;
}

/* A pattern that names a library, or an allocator itself, is judged for that. */
static bool is_leak_in_source(const Resolution *resolution, const Answer *answer)
{
    return answer && rule_is_leak(resolution->rule) && !resolution->frames[0].is_known &&
           !answer_group(answer, HIT_MODULE, FIT_NAME) &&
           (answer_group(answer, HIT_SOURCE, FIT_NAME) ||
            answer_group(answer, HIT_SOURCE, FIT_DIRECTORY));
}

static void ask_set(Builds *builds, const GArray *set, Asked asked)
{
    FOR_EACH (const unsigned, index, set)
        builds->objects[*index].asked |= asked;
}

static void ask_programs(Builds *builds, Asked asked)
{
    FOR_EACH (const Object, object, builds->programs)
        builds->objects[object->index].asked |= asked;
}

static void ask(Builds *builds, const Resolution *resolution)
{
    const Rule *rule = resolution->rule;
    const Answer *answer = sole_answer(resolution);
    if (answer && answer->objects && checks_for_rule(rule)) {
        ask_set(builds, answer->objects, ASK_HANDLERS);
        ask_programs(builds, ASK_HANDLERS);
    }
    const char *word = word_of_newer_runtimes(rule);
    if (word) {
        g_hash_table_add(builds->words, (void *)word);
        g_hash_table_add(builds->words, (void *)rule_dialect(rule)->options_variable);
        ask_programs(builds, ASK_WORDS);
    }
    if (is_leak_in_source(resolution, answer))
        ask_set(builds, answer->objects, ASK_ALLOCATORS);
    if (builds->programs->len > 0)
        ask_set(builds, named_libraries(resolution), ASK_CALLED);
}

static GPtrArray *list_programs(const Scope *scope)
{
    GPtrArray *programs = g_ptr_array_new();
    FOR_EACH (Object, object, scope->objects) {
        if (!object->is_bin)
            continue;
        g_ptr_array_add(programs, object);
        FOR_EACH (Object, needed, object->needs)
            if (library_is(needed->name, SANITIZER_RUNTIME))
                g_ptr_array_add(programs, needed);
    }
    return programs;
}

Builds *builds_find(Resolver *resolver, const GPtrArray *resolutions)
{
    const Scope *scope = resolver->scope;
    Builds *builds = g_new(Builds, 1);
    *builds = (Builds){.resolver = resolver,
                       .objects = g_new0(Build, scope->objects->len),
                       .programs = list_programs(scope),
                       .words = g_hash_table_new(g_str_hash, g_str_equal),
                       .imports = STRING_TABLE(NULL)};
    FOR_EACH (const Resolution, resolution, resolutions)
        ask(builds, resolution);
    g_autoptr(GPtrArray) objects = g_ptr_array_new(), bins = g_ptr_array_new();
    unsigned asked = 0;
    FOR_EACH (Object, object, scope->objects) {
        asked |= builds->objects[object->index].asked;
        if (builds->objects[object->index].asked)
            g_ptr_array_add(objects, object);
        if (object->is_bin)
            g_ptr_array_add(bins, object);
    }
    if (asked & ASK_CALLED)
        resolver_round(resolver, bins, read_imports, builds);
    resolver_round(resolver, objects, read_build, builds);
    return builds;
}

void builds_free(Builds *builds)
{
    for (unsigned i = 0; i < builds->resolver->scope->objects->len; i++) {
        Build *build = &builds->objects[i];
        g_clear_pointer(&build->handlers, g_ptr_array_unref);
        g_clear_pointer(&build->words, g_ptr_array_unref);
        g_clear_pointer(&build->allocators, g_array_unref);
        g_clear_pointer(&build->called, g_ptr_array_unref);
    }
    g_free(builds->objects);
    g_ptr_array_unref(builds->programs);
    g_hash_table_unref(builds->words);
    g_hash_table_unref(builds->imports);
    g_free(builds);
}

/* ---- Answering ---- */

static unsigned checks_of_handler(const char *name, const CheckHandlers *wanted)
{
    if (!g_str_has_prefix(name, wanted->prefix))
        return 0;
    g_autoptr(GString) stem = g_string_new(name + strlen(wanted->prefix));
    g_string_truncate(stem, strcspn(stem->str, "@"));
    bool is_fatal = g_string_replace(stem, "_abort", "", 1);
    bool is_minimal = g_string_replace(stem, "_minimal", "", 1);
    g_string_replace(stem, "_v1", "", 1);
    if (!words_hold(wanted->stems, stem->str))
        return CHECKS_OTHER;
    if (is_minimal)
        return CHECKS_OTHER | CHECKS_MINIMAL;
    return CHECKS_OTHER | (is_fatal ? CHECKS_FATAL : CHECKS_RECOVERING);
}

static unsigned checks_of(const Build *build, const CheckHandlers *wanted)
{
    unsigned checks = build->handlers ? 0 : CHECKS_UNKNOWN;
    FOR_EACH (const char, handler, build->handlers)
        checks |= checks_of_handler(handler, wanted);
    return checks;
}

static void count_checks(const Builds *builds, const GArray *matched, const CheckHandlers *wanted,
                         BuildFacts *facts)
{
    facts->has_checks_counted = true;
    FOR_EACH (const unsigned, index, matched)
        facts->checks |= checks_of(&builds->objects[*index], wanted);
    FOR_EACH (const Object, program, builds->programs)
        if (!facts->checked_program && program->is_bin &&
            !library_is(program->name, SANITIZER_RUNTIME) &&
            (checks_of(&builds->objects[program->index], wanted) & CHECKS_OTHER))
            facts->checked_program = program;
}

/* Of several runtimes, one that lacks the word is the news. */
static void find_runtime(const Builds *builds, const Rule *rule, const char *word,
                         BuildFacts *facts)
{
    FOR_EACH (const Object, object, builds->programs) {
        GPtrArray *words = builds->objects[object->index].words;
        if (!holds_string(words, rule_dialect(rule)->options_variable))
            continue;
        facts->runtime = object;
        facts->runtime_knows_it = holds_string(words, word);
        if (!facts->runtime_knows_it)
            return;
    }
}

static void find_allocator(const Builds *builds, const Lookup *lookup, BuildFacts *facts)
{
    FOR_EACH (const unsigned, index, lookup->answer.objects) {
        FOR_EACH (const DefinedAllocator, allocator, builds->objects[*index].allocators) {
            if (pattern_matches(lookup->pattern, allocator->source, NULL)) {
                facts->allocator = allocator->name;
                facts->allocator_source = allocator->source;
                return;
            }
        }
    }
}

BuildFacts builds_facts(const Builds *builds, const Resolution *resolution)
{
    BuildFacts facts = {0};
    const Rule *rule = resolution->rule;
    const Answer *answer = sole_answer(resolution);
    const CheckHandlers *wanted = answer && answer->objects ? checks_for_rule(rule) : NULL;
    if (wanted)
        count_checks(builds, answer->objects, wanted, &facts);
    const char *word = word_of_newer_runtimes(rule);
    if (word)
        find_runtime(builds, rule, word, &facts);
    if (is_leak_in_source(resolution, answer))
        find_allocator(builds, resolution->frames[0].lookup, &facts);
    FOR_EACH (const unsigned, index, named_libraries(resolution)) {
        facts.caller = builds->objects[*index].caller;
        facts.called = builds->objects[*index].called;
        if (facts.caller)
            break;
    }
    return facts;
}
