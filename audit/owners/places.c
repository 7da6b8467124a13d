/* Whose code is at a place: by its function, its source file and its object. */
#include "audit/owners.h"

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
    return g_str_has_prefix(library, "vgpreload_") ||
           g_str_has_prefix(path_base(source), "vg_replace_") ||
           words_hold("hg_intercepts.c drd_pthread_intercepts.c drd_libstdcxx_intercepts.c "
                      "vg_preloaded.c",
                      path_base(source));
}

/* Valgrind's text gives an inlined function no scope, and its header no directory. */
static bool is_standard_header(const CodePlace *place)
{
    const char *file = path_base(place->source);
    if (strchr(place->source, '/') || place->directory)
        return strstr(place->directory ?: place->source, "/include/c++/") != NULL;
    return place->is_inlined &&
           (g_str_has_prefix(file, "stl_") || g_str_has_suffix(file, ".tcc") ||
            !strchr(file, '.') ||
            words_hold("new_allocator.h allocator.h alloc_traits.h allocated_ptr.h basic_string.h "
                       "unique_ptr.h shared_ptr.h shared_ptr_base.h hashtable.h hashtable_policy.h "
                       "unordered_map.h unordered_set.h std_function.h std_thread.h invoke.h",
                       file));
}

static bool is_system(const CodePlace *place)
{
    const char *function = place->function ?: "", *qualified = place->qualified ?: "";
    if (g_str_has_prefix(qualified, "std::") || g_str_has_prefix(qualified, "__gnu_cxx::") ||
        (place->source && is_standard_header(place)))
        return true;
    if (place->library)
        return is_system_library(&(Object){.name = (char *)place->library});
    return g_str_has_prefix(function, "_dl_") || g_str_has_prefix(function, "__libc_") ||
           g_str_has_prefix(function, "__GI_") || strstr(function, "@GLIBC_") ||
           strstr(place->source ?: "", "/sysdeps/");
}

/* Code that a project keeps a copy of is not its own. */
static bool is_in_project(const char *path, char *const *roots)
{
    for (; roots && *roots; roots++)
        if (g_str_has_prefix(path, *roots) && path[strlen(*roots)] == '/')
            return !path_is_vendored(path + strlen(*roots));
    return false;
}

static bool is_in_sources(const CodePlace *place, char *const *roots)
{
    if (!roots || !place->source)
        return false;
    g_autofree char *joined = g_build_filename(place->directory ?: "", place->source, NULL);
    g_autofree char *path =
        g_path_is_absolute(joined) ? g_canonicalize_filename(joined, NULL) : NULL;
    return path && is_in_project(path, roots);
}

Origin origin_of_code(const CodePlace *place, char *const *roots)
{
    const Object *object = place->object;
    if (is_runtime(place))
        return ORIGIN_RUNTIME;
    if (is_system(place))
        return ORIGIN_SYSTEM;
    if (is_in_sources(place, roots) || g_strcmp0(place->function, "main") == 0)
        return ORIGIN_OWN;
    if (!place->library)
        return ORIGIN_UNKNOWN;
    if (object ? object->is_program : !strstr(place->library, ".so"))
        return ORIGIN_OWN;
    /* A library that was built in the checkout is the project's, unless its sources say not. */
    bool has_path = place->source && (place->directory || g_path_is_absolute(place->source));
    return object && !has_path && is_in_project(object->host_path, roots) ? ORIGIN_OWN
                                                                          : ORIGIN_LIBRARY;
}

Owner owner_of_matches(const Answer *answer, const Scope *scope, char *const *roots)
{
    if (answer->own_kinds)
        return (Owner){ORIGIN_RUNTIME, "the runtime"};
    Owner owner = {ORIGIN_UNKNOWN};
    for (unsigned i = 0; answer->objects && i < answer->objects->len; i++) {
        const Object *object = scope->objects->pdata[g_array_index(answer->objects, unsigned, i)];
        Origin origin =
            origin_of_code(&(CodePlace){.library = object->name, .object = object}, roots);
        if (i == 0)
            owner = (Owner){origin, object->name, object};
        else if (origin != owner.origin)
            return (Owner){ORIGIN_UNKNOWN};
    }
    return owner;
}
