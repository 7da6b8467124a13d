/* The names in a symbol table that pass a sieve, found without holding all of a large table. */
#pragma once

#include "reader_private.h"

enum {
    SIFTED_BLOCK_BYTES = 32,
    SIFTED_PAGE_BYTES = 1024,
};

typedef struct {
    GArray *runs;    /* by offset */
    uint8_t *blocks; /* a bit for each block of the table in which such a name may begin */
    unsigned *pages; /* for each page of it, the first run that does not end before that */
} SiftedNames;

/* False if none passes. */
bool sifted_names_find(SiftedNames *sifted, Reader *reader, const Table *table, const Sieve *sieve);
void sifted_names_clear(SiftedNames *sifted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiftedNames, sifted_names_clear)

/* Only for an offset whose block has its bit. */
const char *sifted_names_search(const SiftedNames *sifted, size_t offset);

/* The name at `offset`, which lies in the table; NULL if it does not pass. It is the reader's. */
static inline const char *sifted_name_at(const SiftedNames *sifted, size_t offset)
{
    size_t block = offset / SIFTED_BLOCK_BYTES;
    return sifted->blocks[block / 8] & 1U << block % 8 ? sifted_names_search(sifted, offset) : NULL;
}
