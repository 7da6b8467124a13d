/* Matches patterns with the paths of objects, which takes no reading. */
#include "resolver_private.h"

#include <string.h>

/* The --libs directory that holds the path, or else a program's own. The caller frees. */
static char *root_of(const Scope *scope, const Object *object, const char *path)
{
    FOR_EACH (const char, root, scope->roots)
        if (g_str_has_prefix(path, root))
            return g_strdup(root);
    return object->is_bin ? g_path_get_dirname(path) : NULL;
}

/* The loader keeps a path as it was given: relative, or with the ".." of an rpath in it. */
static bool matches_as_loaded(const char *text, const char *path)
{
    bool is_relative = text[0] == '^' && text[1] != '/' && text[1] != '*';
    if (!is_relative && !strstr(text, "./") && !strstr(text, "//"))
        return false;
    g_autofree char *file = g_strconcat("^", path_base(text + (*text == '^')), NULL);
    return file[1] && pattern_matches((Pattern){PATTERN_SUBSTRING, file}, path_base(path), NULL);
}

/* Of an object's paths, the one that the pattern fits best. */
static bool match_object(const Scope *scope, const Lookup *lookup, const Object *object,
                         Match *best)
{
    const GPtrArray *paths = lookup->sees & SEES_OBJ ? object->real_paths : object->paths;
    *best = (Match){.kind = HIT_MODULE, .object = object};
    FOR_EACH (const char, path, paths) {
        if (pattern_matches(lookup->pattern, path, NULL)) {
            g_autofree char *root = root_of(scope, object, path);
            Fit fit = fit_in_path(lookup->pattern, path, root);
            if (best->shown != SHOWN_ALWAYS || fit < best->fit)
                *best = (Match){HIT_MODULE, fit, SHOWN_ALWAYS, object, path};
        } else if (!best->name && (lookup->sees & SEES_MODULE) && !object->is_program &&
                   matches_as_loaded(lookup->pattern.text, path)) {
            *best = (Match){HIT_MODULE, FIT_NAME, SHOWN_BY_LOADER, object, path};
        }
    }
    return best->name != NULL;
}

static bool meets_modules(const Lookup *lookup)
{
    return lookup->sees & (SEES_MODULE | SEES_OBJ);
}

void resolve_modules(Resolver *resolver, const GPtrArray *lookups)
{
    const Sieve *sieve = resolver_sieve(resolver, lookups, meets_modules, TOKENS_OF_PATHS);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GString) all_paths = g_string_new(NULL);
    FOR_EACH (const Object, object, sieve_is_empty(sieve) ? NULL : resolver->scope->objects) {
        if (object->gaps & GAP_PATHS)
            continue;
        g_string_truncate(all_paths, 0);
        FOR_EACH (const char, path, object->paths)
            g_string_append(all_paths, path);
        FOR_EACH (const char, path, object->real_paths)
            g_string_append(all_paths, path);
        FOR_EACH (Lookup, lookup, sieve_items(sieve, all_paths->str, candidates)) {
            Match match;
            if (match_object(resolver->scope, lookup, object, &match))
                answer_record(resolver, lookup, &match);
        }
    }
}
