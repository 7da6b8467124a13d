/* Finds the library that a pattern names, under another version or in another place. */
#include "census.h"

/* Patterns are compared by case, but a package's name is in lower case whatever its file's is. */
static char *stem_key(const char *path)
{
    g_autofree char *stem = library_stem(path);
    return stem ? g_ascii_strdown(stem, -1) : NULL;
}

/* By stem_key(), the first object that has such a path. */
static GHashTable *index_libraries(const Scope *scope)
{
    GHashTable *by_stem = STRING_TABLE(NULL);
    FOR_EACH (Object, object, scope->objects) {
        FOR_EACH (const char, path, object->paths) {
            g_autofree char *key = stem_key(path);
            if (key && !g_hash_table_contains(by_stem, key))
                g_hash_table_insert(by_stem, g_steal_pointer(&key), object);
        }
    }
    return by_stem;
}

void find_near_libraries(const Scope *scope, const GPtrArray *lookups)
{
    g_autoptr(GHashTable) by_stem = NULL;
    FOR_EACH (const Lookup, lookup, lookups) {
        const char *text = lookup->pattern.text;
        g_autofree char *stem = lookup_names_library(lookup) ? library_stem(text) : NULL;
        if (!stem)
            continue;
        by_stem = by_stem ?: index_libraries(scope);
        g_autofree char *key = stem_key(text);
        Near near = {NEAR_LIBRARY, g_hash_table_lookup(by_stem, key), .stem = stem};
        if (!near.object) {
            /* A package is named after its library and that library's version: libpfm4. */
            for (size_t end = strlen(key); end > 0 && strchr("0123456789.", key[end - 1]);)
                key[--end] = '\0';
            near = (Near){NEAR_PACKAGE, g_hash_table_lookup(by_stem, key), .stem = key};
        }
        if (near.object) {
            near.symbol = near.object->real_path;
            near_list_add(&lookup->surroundings->near, &near);
        }
    }
}
