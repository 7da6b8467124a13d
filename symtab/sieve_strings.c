/* Turns the places of tokens in a table of strings into the strings that hold them. */
#include "symtab/sieve.h"

#include <string.h>

static bool add_token(size_t offset, void *found)
{
    g_array_append_val(found, ((FoundString){offset, offset}));
    return true;
}

static int compare_tokens(const void *left, const void *right)
{
    const FoundString *a = left, *b = right;
    return COMPARE(a->last_token, b->last_token);
}

GArray *sieve_find_strings(const Sieve *sieve, const char *table, size_t length)
{
    GArray *found = ARRAY_OF(FoundString, NULL);
    sieve_scan(sieve, table, length, add_token, found);
    g_array_sort(found, compare_tokens);
    FoundString *all = (FoundString *)found->data;
    unsigned kept = 0;
    for (size_t i = 0, searched = 0; i < found->len; i++) {
        size_t token = all[i].last_token;
        const char *before = memrchr(table + searched, 0, token - searched);
        if (before || kept == 0)
            all[kept++].start = before ? (size_t)(before - table) + 1 : 0;
        all[kept - 1].last_token = searched = token;
    }
    return g_array_set_size(found, kept);
}
