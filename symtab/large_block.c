#include "large_block.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    LARGE_BLOCK_BYTES = 16 << 20, /* malloc() reuses the pages of smaller ones */
    ADVICE_POPULATE = 23,         /* MADV_POPULATE_WRITE, which older systems lack */
};

/* Advises the kernel on the huge pages that lie within a large block. */
static void advise(char *bytes, size_t size, int advice)
{
    size_t skip = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= LARGE_BLOCK_BYTES)
        madvise(bytes + skip, (size - skip) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, advice);
}

void *large_block_new(size_t size)
{
    char *bytes = g_malloc(MAX(size, 1));
    advise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

void large_block_populate(void *block, size_t size)
{
    advise(block, size, ADVICE_POPULATE);
}
