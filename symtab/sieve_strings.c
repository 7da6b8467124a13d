/* Turns the places of tokens in a table of strings into the strings that hold them. */
#include "symtab/sieve.h"

#include <stdint.h>
#include <string.h>

enum {
    WORD_BITS = 64
};

static bool mark_token(size_t offset, void *marks)
{
    ((uint64_t *)marks)[offset / WORD_BITS] |= UINT64_C(1) << offset % WORD_BITS;
    return true;
}

/* Tokens must come in the order of the table. */
static void add_token(GArray *found, const char *table, size_t token)
{
    FoundString *last = found->len > 0 ? &g_array_index(found, FoundString, found->len - 1) : NULL;
    size_t searched = last ? last->last_token : 0;
    const char *before = memrchr(table + searched, 0, token - searched);
    if (last && !before)
        last->last_token = token;
    else
        g_array_append_val(found,
                           ((FoundString){before ? (size_t)(before - table) + 1 : 0, token}));
}

GArray *sieve_find_strings(const Sieve *sieve, const char *table, size_t length)
{
    /* A bit for each byte puts the tokens in order faster than a sort. */
    size_t words = length / WORD_BITS + 1;
    g_autofree uint64_t *marks = g_new0(uint64_t, words);
    sieve_scan(sieve, table, length, mark_token, marks);
    GArray *found = ARRAY_OF(FoundString, NULL);
    for (size_t word = 0; word < words; word++)
        for (uint64_t bits = marks[word]; bits; bits &= bits - 1)
            add_token(found, table, word * WORD_BITS + (size_t)__builtin_ctzll(bits));
    return found;
}
