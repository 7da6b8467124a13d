/* Whose code is at a place: by its function, its source file and its object. */
#include "source_files.h"

#include "audit/words.h"

#include <string.h>

static bool is_runtime(const CodePlace *place)
{
    const char *library = place->library ?: "", *source = place->source ?: "";
    const char *const names[] = {place->function ?: "", source, library};
    const unsigned sees[] = {SEES_FUNCTION, SEES_SOURCE, SEES_MODULE};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (sanitizer_own_family((Pattern){PATTERN_SUBSTRING, names[i]}, SEES_OWN_FRAMES | sees[i]))
            return true;
    return library_is(library, VALGRIND_PRELOAD) ||
           g_str_has_prefix(path_base(source), "vg_replace_") ||
           words_hold("hg_intercepts.c drd_pthread_intercepts.c drd_libstdcxx_intercepts.c "
                      "vg_preloaded.c",
                      path_base(source));
}

/* Valgrind's text gives an inlined function no scope, and its header no directory. */
static bool is_standard_header(const CodePlace *place)
{
    const char *file = path_base(place->source);
    if (strchr(place->source, '/'))
        return strstr(place->source, "/include/c++/") != NULL;
    return place->is_inlined &&
           (g_str_has_prefix(file, "stl_") || g_str_has_suffix(file, ".tcc") ||
            !strchr(file, '.') ||
            words_hold("new_allocator.h allocator.h alloc_traits.h allocated_ptr.h basic_string.h "
                       "unique_ptr.h shared_ptr.h shared_ptr_base.h hashtable.h hashtable_policy.h "
                       "unordered_map.h unordered_set.h std_function.h std_thread.h invoke.h",
                       file));
}

/* It is linked into each program, and much of it is inlined. */
static bool is_rusts_library(const CodePlace *place)
{
    static const char *const folders[] = {"/rustc/", "/rust/deps/", "library/std/src/",
                                          "library/core/src/", "library/alloc/src/"};
    static const char *const crates[] = {"std::", "core::", "alloc::", "hashbrown::", "__rustc::"};
    const char *source = place->source ?: "", *qualified = place->qualified ?: "";
    bool is_rust = g_str_has_suffix(source, ".rs");
    for (size_t i = 0; is_rust && i < G_N_ELEMENTS(folders); i++)
        if (strstr(source, folders[i]))
            return true;
    /* A C++ namespace may have such a name, but its functions show their parameters. */
    const char *function = place->function ?: "";
    is_rust |= !*source && !strchr(function, '(') && !g_str_has_prefix(function, "_Z");
    qualified = *function == '<' ? function + 1 : qualified;
    for (size_t i = 0; is_rust && i < G_N_ELEMENTS(crates); i++)
        if (g_str_has_prefix(qualified, crates[i]))
            return true;
    return false;
}

static bool is_system(const CodePlace *place)
{
    const char *function = place->function ?: "", *qualified = place->qualified ?: "";
    if (g_str_has_prefix(qualified, "std::") || g_str_has_prefix(qualified, "__gnu_cxx::") ||
        (place->source && is_standard_header(place)) || is_rusts_library(place))
        return true;
    if (place->library)
        return library_is(place->library, SYSTEM_LIBRARY);
    return g_str_has_prefix(function, "_dl_") || g_str_has_prefix(function, "__libc_") ||
           g_str_has_prefix(function, "__GI_") || strstr(function, "@GLIBC_") ||
           strstr(place->source ?: "", "/sysdeps/");
}

/* Where its sources say nothing. A library that was built in the checkout is the project's. */
static Origin origin_of_module(const CodePlace *place, const char *const *roots)
{
    const Object *object = place->object;
    if (!place->library)
        return g_strcmp0(place->function, "main") == 0 ? ORIGIN_OWN : ORIGIN_UNKNOWN;
    if (object ? object->is_program : !strstr(place->library, ".so"))
        return ORIGIN_OWN;
    return object && path_is_in_project(object->host_path, roots) ? ORIGIN_OWN : ORIGIN_LIBRARY;
}

static Origin origin_of_toolchain(const CodePlace *place)
{
    if (is_runtime(place))
        return ORIGIN_RUNTIME;
    return is_system(place) ? ORIGIN_SYSTEM : ORIGIN_UNKNOWN;
}

/* ---- A module is judged by all its places together ---- */

/* How many of a module's places have each standing. */
typedef struct {
    unsigned places[FILE_OF_PROJECT + 1];
} ModuleTally;

/* An interpreter or a server runs the project's plug-in, and is itself other people's. */
static bool is_host(const CodePlace *place, const ModuleTally *tally, SourceFiles *files,
                    const char *const *roots)
{
    const Object *program = place->object;
    if (!program || tally->places[FILE_ALIKE] || tally->places[FILE_OF_PROJECT])
        return false;
    /* Without debug information, only its place tells it from a test of the project's. */
    if (!tally->places[FILE_ELSEWHERE] &&
        (path_is_in_project(program->host_path, roots) || !strstr(program->real_path, "bin/")))
        return false;
    return source_files_make_a_library(files);
}

static Origin origin_in_module(const CodePlace *place, const ModuleTally *tally, SourceFiles *files,
                               const char *const *roots)
{
    const Object *object = place->object;
    Origin usual = origin_of_module(place, roots);
    if (tally->places[FILE_OF_PROJECT])
        return ORIGIN_OWN;
    if (object && object->is_program)
        return is_host(place, tally, files, roots) ? ORIGIN_LIBRARY : ORIGIN_OWN;
    /* Many projects have a util.c, and a library that is merely needed is seldom the user's. */
    if (tally->places[FILE_ALIKE] > tally->places[FILE_ELSEWHERE] &&
        (!object || object->is_requested || usual == ORIGIN_OWN))
        return ORIGIN_OWN;
    return object && tally->places[FILE_ELSEWHERE] ? ORIGIN_LIBRARY : usual;
}

CodeOwner *owners_of_places(const CodePlace *places, unsigned count, const Scope *scope,
                            Project *project)
{
    CodeOwner *owners = g_new0(CodeOwner, count);
    g_autoptr(SourceFiles) files = source_files_new(count > 0 ? project : NULL, scope);
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autofree FileStanding *standings = g_new0(FileStanding, count);
    for (unsigned i = 0; i < count; i++) {
        const char *module = places[i].library;
        owners[i].origin = origin_of_toolchain(&places[i]);
        if (owners[i].origin != ORIGIN_UNKNOWN)
            continue;
        standings[i] = source_files_find(files, places[i].source, &owners[i].path);
        if (module && !g_hash_table_contains(tallies, module))
            g_hash_table_insert(tallies, (void *)module, g_new0(ModuleTally, 1));
        if (module)
            ((ModuleTally *)g_hash_table_lookup(tallies, module))->places[standings[i]]++;
    }
    const char *const *roots = project ? project_roots(project) : NULL;
    for (unsigned i = 0; i < count; i++) {
        if (owners[i].origin != ORIGIN_UNKNOWN)
            continue;
        ModuleTally alone = {0};
        alone.places[standings[i]] = 1;
        const ModuleTally *tally = g_hash_table_lookup(tallies, places[i].library ?: "") ?: &alone;
        /* Once the project's own files are seen in a module, any other include folder is foreign.
         */
        bool is_others = standings[i] == FILE_OF_OTHERS ||
                         (standings[i] == FILE_ELSEWHERE && tally->places[FILE_OF_PROJECT] &&
                          strstr(places[i].source, "/include/"));
        owners[i].origin =
            is_others ? ORIGIN_LIBRARY : origin_in_module(&places[i], tally, files, roots);
    }
    return owners;
}

Owner owner_of_matches(const Answer *answer, const Scope *scope, char *const *roots)
{
    if (answer->own_kinds)
        return (Owner){ORIGIN_RUNTIME, "the runtime"};
    Owner owner = {ORIGIN_UNKNOWN};
    FOR_EACH (const unsigned, index, answer->objects) {
        const Object *object = scope->objects->pdata[*index];
        const CodePlace place = {.library = object->name, .object = object};
        Origin origin =
            origin_of_toolchain(&place) ?: origin_of_module(&place, (const char *const *)roots);
        if (!owner.object)
            owner = (Owner){origin, object->name, object};
        else if (origin != owner.origin)
            return (Owner){ORIGIN_UNKNOWN};
    }
    return owner;
}
