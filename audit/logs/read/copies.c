#include "copies.h"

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

struct LogCopies {
    GRegex *originals[G_N_ELEMENTS(layouts)], *copies[G_N_ELEMENTS(layouts)];
    GHashTable *runs; /* that have an original */
};

LogCopies *log_copies_new(void)
{
    LogCopies *copies = g_new(LogCopies, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        copies->originals[i] = g_regex_new(layouts[i].original, G_REGEX_RAW, 0, NULL);
        copies->copies[i] = g_regex_new(layouts[i].copy, G_REGEX_RAW, 0, NULL);
    }
    copies->runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return copies;
}

void log_copies_free(LogCopies *copies)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_regex_unref(copies->originals[i]);
        g_regex_unref(copies->copies[i]);
    }
    g_hash_table_unref(copies->runs);
    g_free(copies);
}

/* NULL if the path fits none of the patterns. The caller frees. */
static char *run_of(GRegex *const *patterns, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(patterns[i], path, 0, &match))
            return g_match_info_expand_references(match, "\\1\\2", NULL);
    }
    return NULL;
}

void log_copies_note(LogCopies *copies, const char *path)
{
    char *run = run_of(copies->originals, path);
    if (run)
        g_hash_table_add(copies->runs, run);
}

bool log_is_copy(const LogCopies *copies, const char *path)
{
    g_autofree char *run = run_of(copies->copies, path);
    return run && g_hash_table_contains(copies->runs, run);
}
