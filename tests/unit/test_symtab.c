#include "unit.h"

#include "symtab/reader.h"

#include <string.h>

/* A few words are searched for by vector instructions, and many by their hashes. */
TEST(an_offset_is_found_at_every_place)
{
    const uint32_t offsets[] = {0x01c2b3a4, 0xa4b3c201, 0x00000a00, 0};
    for (unsigned others = 0; others <= 100; others += 100) {
        for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
            const uint32_t offset = offsets[i];
            g_autoptr(GArray) words = ARRAY_OF(uint32_t, NULL);
            g_array_append_val(words, offset);
            for (uint32_t other = 0x77770000; words->len <= others; other++)
                g_array_append_val(words, other);
            g_autoptr(Sieve) sieve = sieve_of_words(words);
            for (size_t size = sizeof offset; size < 80; size++) {
                for (size_t at = 0; at + sizeof offset <= size; at++) {
                    g_autofree char *bytes = memset(g_malloc(size), 0x55, size);
                    memcpy(bytes + at, &offset, sizeof offset);
                    assert_true(sieve_passes(sieve, bytes, size));
                    bytes[at + size % sizeof offset]++;
                    assert_false(sieve_passes(sieve, bytes, size));
                }
            }
        }
    }
}

TEST(symbols_come_by_address_and_name)
{
    g_auto(GStrv) bins = g_strsplit("/proc/self/exe", " ", 1);
    g_autoptr(Scope) scope = scope_open(&(ScopeRequest){.bins = bins, .jobs = 1}, NULL);
    assert_non_null(scope);
    for (unsigned n = 0; n < scope->objects->len; n++) {
        g_autoptr(Reader) reader = reader_open(scope, scope->objects->pdata[n]);
        g_autoptr(GArray) symbols = reader_symbols(reader, NULL);
        assert_true(symbols->len > 1);
        for (unsigned i = 1; i < symbols->len; i++) {
            const Symbol *before = &g_array_index(symbols, Symbol, i - 1), *after = before + 1;
            assert_true(before->address <= after->address);
            assert_true(before->address < after->address || strcmp(before->name, after->name) <= 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_offset_is_found_at_every_place),
                                       cmocka_unit_test(symbols_come_by_address_and_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
