/* Turns the places of tokens in a table of strings into the strings that hold them. */
#include "sieve_vector.h"

enum {
    WORD_BITS = 64
};

/* A bit for each byte puts the tokens in order faster than a sort. */
typedef struct {
    uint64_t of_string; /* a name that passes may begin anywhere before this in its string */
    uint64_t of_tail;   /* only here, or among the underscores before */
} TokenMarks;

typedef struct {
    const char *table;
    TokenMarks *marks;
} TableMarking;

static size_t underscores_start(const char *table, size_t token)
{
    size_t start = token;
    while (table[token] != '_' && start > 0 && table[start - 1] == '_')
        start--;
    return start;
}

static bool mark_token(const SieveToken *token, size_t offset, void *data)
{
    const TableMarking *marking = data;
    TokenMarks *marks = &marking->marks[offset / WORD_BITS];
    size_t start = token->is_anywhere ? 0 : underscores_start(marking->table, offset);
    /* In a mangled name, each part follows its length. */
    bool is_tail = start > 0 && !g_ascii_isdigit(marking->table[start - 1]);
    *(is_tail ? &marks->of_tail : &marks->of_string) |= UINT64_C(1) << offset % WORD_BITS;
    return true;
}

/* Tokens must come in the order of the table. `last` is what the one before gave. */
static FoundString string_of(const char *table, size_t token, FoundString last)
{
    const char *before = memrchr(table + last.last_token, 0, token - last.last_token);
    return (FoundString){before ? (size_t)(before - table) + 1 : last.start, token};
}

/* It takes the place of those that begin within it. */
static void add_string(GArray *found, FoundString string)
{
    unsigned kept = found->len;
    while (kept > 0 && g_array_index(found, FoundString, kept - 1).start >= string.start)
        kept--;
    g_array_set_size(found, kept + 1);
    g_array_index(found, FoundString, kept) = string;
}

/* A string is found once, however many tokens it holds, so that callers may read all of each. */
static void add_tail(GArray *found, const char *table, size_t token)
{
    FoundString *last = found->len > 0 ? &g_array_index(found, FoundString, found->len - 1) : NULL;
    if (last && !memchr(table + last->last_token, 0, token - last->last_token))
        last->last_token = token;
    else
        g_array_append_val(found, ((FoundString){underscores_start(table, token), token}));
}

GArray *sieve_find_strings(const Sieve *sieve, const char *table, size_t length)
{
    size_t words = length / WORD_BITS + 1;
    g_autofree TokenMarks *marks = g_new0(TokenMarks, words);
    sieve_scan_tokens(sieve,
                      &(TokenScan){table, length, mark_token, &(TableMarking){table, marks}});
    GArray *found = ARRAY_OF(FoundString, NULL);
    FoundString whole = {0};
    for (size_t word = 0; word < words; word++) {
        for (uint64_t bits = marks[word].of_string | marks[word].of_tail; bits; bits &= bits - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(bits);
            size_t token = word * WORD_BITS + bit;
            if (marks[word].of_string >> bit & 1)
                add_string(found, whole = string_of(table, token, whole));
            else
                add_tail(found, table, token);
        }
    }
    return found;
}
