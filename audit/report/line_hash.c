/*
 * GitHub knows a line by a polynomial over the UTF-16 units from its start, blanks left out, and by
 * how many lines before it had the same.
 */
#include "view.h"

#include "audit/text_file.h"

enum {
    HASHED_UNITS = 100,
    BASE = 37,
    END_OF_FILE = 0xffff,
};

/* gunichar2, with each line ending as a newline. */
static GArray *units_of(const char *text, size_t length)
{
    GArray *units = ARRAY_OF(gunichar2, NULL);
    for (size_t at = 0; at < length;) {
        gunichar character =
            text[at] ? g_utf8_get_char_validated(text + at, (gssize)(length - at)) : 0;
        bool is_valid = g_unichar_validate(character);
        at += is_valid ? (size_t)g_unichar_to_utf8(character, NULL) : 1;
        at += character == '\r' && text[at] == '\n';
        character = !is_valid ? 0xfffd : character == '\r' ? '\n' : character;
        gunichar2 pair[] = {
            (gunichar2)(character > 0xffff ? 0xd7c0 + (character >> 10) : character),
            0xdc00 | (character & 0x3ff)};
        if (character != ' ' && character != '\t')
            g_array_append_vals(units, pair, character > 0xffff ? 2 : 1);
    }
    return g_array_append_vals(units, &(gunichar2){END_OF_FILE}, 1);
}

GPtrArray *file_line_hashes(const char *path)
{
    GPtrArray *hashes = g_ptr_array_new_with_free_func(g_free);
    size_t length = 0;
    g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? text_file_read(path, LARGEST_RULE_FILE, &length, NULL)
                                : NULL;
    if (!text)
        return hashes;
    g_autoptr(GArray) units = units_of(text, length);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (unsigned start = 0; start < units->len; start++) {
        if (start > 0 && g_array_index(units, gunichar2, start - 1) != '\n')
            continue;
        uint64_t hash = 0;
        for (unsigned i = start; i < start + HASHED_UNITS; i++)
            hash = hash * BASE + (i < units->len ? g_array_index(units, gunichar2, i) : 0);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, &hash)) + 1;
        g_hash_table_insert(counts, g_memdup2(&hash, sizeof hash), GUINT_TO_POINTER(count));
        g_ptr_array_add(hashes, g_strdup_printf("%" G_GINT64_MODIFIER "x:%u", hash, count));
    }
    return hashes;
}
