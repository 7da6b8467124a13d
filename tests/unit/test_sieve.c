#include "unit.h"

#include "symtab/sieve.h"

static char *random_text(GRand *chance, int length)
{
    static const char alphabet[] = "ab_\xe9";
    char *text = g_malloc0(length + 1);
    for (int i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(chance, 0, sizeof alphabet - 1)];
    return text;
}

static bool count_offset(size_t offset G_GNUC_UNUSED, void *count)
{
    ++*(unsigned *)count;
    return true;
}

/* Few tokens take the vector path, where there is one, and many take the tiers. */
TEST(finds_what_strstr_finds)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (int round = 0; round < 600; round++) {
        g_autofree char *text = random_text(chance, round % 300);
        g_autoptr(Sieve) sieve = sieve_new();
        g_autoptr(GHashTable) tokens = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        unsigned present = 0, places = 0, visited = 0;
        for (int i = 0; i <= round % 70; i++) {
            int length = g_rand_int_range(chance, 2, 20), room = round % 300 - length;
            char *token = room >= 0 && i % 2
                              ? g_strndup(text + g_rand_int_range(chance, 0, room + 1), length)
                              : random_text(chance, length);
            if (!g_hash_table_add(tokens, token))
                continue;
            sieve_add(sieve, token, GINT_TO_POINTER(i));
            present += strstr(text, token) != NULL;
            for (const char *at = text; (at = strstr(at, token)); at++)
                places++;
        }
        sieve_seal(sieve);
        sieve_items(sieve, text, items);
        sieve_scan(sieve, text, strlen(text), count_offset, &visited);
        assert_int_equal(items->len, present);
        assert_int_equal(visited, places);
    }
}

TEST(a_union_passes_what_either_does)
{
    g_autoptr(Sieve) first = sieve_new();
    g_autoptr(Sieve) second = sieve_new();
    sieve_add(first, "pool_open", NULL);
    sieve_add(first, "ring", NULL);
    sieve_add(second, "pool_", NULL);
    sieve_add(second, "ring", NULL);
    sieve_seal(first);
    sieve_seal(second);
    g_autoptr(Sieve) both = sieve_union((const Sieve *[]){first, second, NULL});
    assert_true(sieve_passes(both, "a_ring", 6) && sieve_passes(both, "pool_x", 6));
    assert_false(sieve_passes(both, "pool", 4));
}

static bool finds_name_at(const Sieve *sieve, const char *string, size_t offset)
{
    g_autoptr(GArray) found = sieve_find_strings(sieve, string, strlen(string) + 1);
    FOR_EACH (const FoundString, each, found)
        if (each->start <= offset && offset <= each->last_token)
            return true;
    return false;
}

TEST(a_leading_token_finds_only_the_names_that_it_begins)
{
    g_autoptr(Sieve) parts = sieve_new();
    sieve_add_leading(parts, "get_", NULL);
    sieve_add(parts, "get_ring", NULL);
    sieve_seal(parts);
    g_autoptr(Sieve) sieve = sieve_union((const Sieve *[]){parts, NULL});
    assert_true(finds_name_at(sieve, "__get_x", 0));
    assert_true(finds_name_at(sieve, "_ZL6_get_xv", 0));
    assert_false(finds_name_at(sieve, "pool_get_x", 0));
    assert_true(finds_name_at(sieve, "pool_get_x", strlen("pool")));
    assert_true(finds_name_at(sieve, "pool_get_x_get_ring_get_y", 0));

    g_autoptr(GArray) once = sieve_find_strings(sieve, "a_get_get_get_", sizeof "a_get_get_get_");
    assert_int_equal(once->len, 1);

    g_autoptr(Sieve) anywhere = SIEVE_OF("get_x");
    g_autoptr(Sieve) longer = SIEVE_OF("get_rings");
    assert_true(sieve_covers(sieve, parts) && sieve_covers(sieve, longer));
    assert_false(sieve_covers(sieve, anywhere));
}

TEST(a_single_byte_lets_all_pass)
{
    g_autoptr(Sieve) sieve = sieve_new();
    assert_true(sieve_is_empty(sieve));
    sieve_add(sieve, "a", NULL);
    sieve_seal(sieve);
    assert_true(sieve_passes(sieve, "xyz", 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_strstr_finds),
        cmocka_unit_test(a_union_passes_what_either_does),
        cmocka_unit_test(a_leading_token_finds_only_the_names_that_it_begins),
        cmocka_unit_test(a_single_byte_lets_all_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
