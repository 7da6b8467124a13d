#include "copies.h"

#include "audit/words.h"

/* Two paths are of one run if the groups of their patterns, joined, are equal. */
static const struct {
    const char *original, *copy;
} layouts[] = {
    /* GitHub's archive has a file for each job, and a folder with a file for each of its steps. */
    {"^(.*/)-?\\d+_([^/]+)\\.txt$", "^(.*)/\\d+_[^/]+\\.txt$"},
    /* CTest repeats its checker's logs for the dashboard, and may shorten them there. */
    {"^(.*/)Temporary/MemoryChecker\\.[^/]+$", "^(.*/)[^/]+/DynamicAnalysis[^/]*\\.xml$"},
    /* Meson writes three formats. */
    {"^(.*/testlog[^/]*)\\.txt$", "^(.*/testlog[^/]*)\\.(?:json|junit\\.xml)$"},
};

/* NULL if the path does not fit. The caller frees. */
static char *run_of(const char *pattern, const char *path)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex_of(pattern), path, 0, &match)
               ? g_match_info_expand_references(match, "\\1\\2", NULL)
               : NULL;
}

void log_note_original(GHashTable *runs, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        char *run = run_of(layouts[i].original, path);
        if (run)
            g_hash_table_add(runs, run);
    }
}

bool log_is_copy(GHashTable *runs, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *run = run_of(layouts[i].copy, path);
        if (run && g_hash_table_contains(runs, run))
            return true;
    }
    return false;
}
