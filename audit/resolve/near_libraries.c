/* Finds the library that a pattern names, under another version or in another place. */
#include "census.h"

#include <string.h>

/* Patterns are compared by case, but a package's name is in lower case whatever its file's is. */
static char *stem_key(const char *path)
{
    g_autofree char *stem = library_stem(path);
    return stem ? g_ascii_strdown(stem, -1) : NULL;
}

static void index_paths(GHashTable *by_stem, const Object *object)
{
    for (unsigned i = 0; i < object->paths->len; i++) {
        char *stem = stem_key(object->paths->pdata[i]);
        if (stem && !g_hash_table_contains(by_stem, stem))
            g_hash_table_insert(by_stem, stem, (void *)object);
        else
            g_free(stem);
    }
}

void find_near_libraries(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(GHashTable) by_stem = STRING_TABLE(NULL);
    FOR_EACH (const Lookup, lookup, lookups) {
        g_autofree char *stem =
            lookup_names_library(lookup) ? library_stem(lookup->pattern.text) : NULL;
        if (!stem)
            continue;
        if (g_hash_table_size(by_stem) == 0)
            FOR_EACH (const Object, object, resolver->scope->objects)
                index_paths(by_stem, object);

        g_autofree char *key = stem_key(lookup->pattern.text);
        Near near = {NEAR_LIBRARY, g_hash_table_lookup(by_stem, key), .stem = stem};
        if (!near.object) {
            /* A package is named after its library and that library's version: libpfm4. */
            for (size_t end = strlen(key); end > 0 && strchr("0123456789.", key[end - 1]);)
                key[--end] = '\0';
            near = (Near){NEAR_PACKAGE, g_hash_table_lookup(by_stem, key), .stem = key};
        }
        if (near.object) {
            near.symbol = near.object->real_path;
            surroundings_add_near(resolver, lookup->surroundings, &near);
        }
    }
}
