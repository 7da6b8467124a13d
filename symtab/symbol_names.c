#include "symbol_names.h"

#include <string.h>

/* A FoundString, by its offsets in the whole table. */
typedef struct {
    size_t start, last_token;
    const char *text;
} StringTail;

typedef struct {
    Reader *reader;
    const Table *table;
    const Sieve *sieve;
    GArray *runs;
} Sifting;

static bool add_runs(Bytes window, uint64_t offset, void *data)
{
    const Sifting *sifting = data;
    if (!bytes_end_in_nul(window))
        return false; /* it is being rewritten, which closing the reader will show */
    g_autoptr(GArray) found = sieve_find_strings(sifting->sieve, window.data, window.size);
    FOR_EACH (const FoundString, string, found) {
        const char *text = window.data + string->start;
        StringTail run = {offset + string->start, offset + string->last_token,
                          sifting->table->names.data ? text
                                                     : reader_keep_name(sifting->reader, text)};
        g_array_append_val(sifting->runs, run);
    }
    return true;
}

bool sifted_names_find(SiftedNames *sifted, Reader *reader, const Table *table, const Sieve *sieve)
{
    *sifted = (SiftedNames){ARRAY_OF(StringTail, NULL)};
    Sifting sifting = {reader, table, sieve, sifted->runs};
    g_autoptr(GError) error = NULL;
    if (table->names.data)
        add_runs(table->names, 0, &sifting);
    else if (!elf_file_each_window(table->file, &table->names_section, add_runs, &sifting, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    if (sifted->runs->len == 0)
        return false;

    sifted->blocks = g_malloc0(table->names.size / SIFTED_BLOCK_BYTES / 8 + 1);
    sifted->pages = g_new(unsigned, table->names.size / SIFTED_PAGE_BYTES + 1);
    for (size_t i = 0, page = 0; i < sifted->runs->len; i++) {
        const StringTail *run = &g_array_index(sifted->runs, StringTail, i);
        while (page <= run->last_token / SIFTED_PAGE_BYTES)
            sifted->pages[page++] = (unsigned)i;
        for (size_t block = run->start / SIFTED_BLOCK_BYTES;
             block <= run->last_token / SIFTED_BLOCK_BYTES; block++)
            sifted->blocks[block / 8] |= (uint8_t)(1U << block % 8);
    }
    return true;
}

void sifted_names_clear(SiftedNames *sifted)
{
    g_clear_pointer(&sifted->runs, g_array_unref);
    g_free(sifted->blocks);
    g_free(sifted->pages);
}

const char *sifted_names_search(const SiftedNames *sifted, size_t offset)
{
    for (unsigned i = sifted->pages[offset / SIFTED_PAGE_BYTES]; i < sifted->runs->len; i++) {
        const StringTail *run = &g_array_index(sifted->runs, StringTail, i);
        if (run->last_token >= offset)
            return run->start <= offset ? run->text + (offset - run->start) : NULL;
    }
    return NULL;
}
