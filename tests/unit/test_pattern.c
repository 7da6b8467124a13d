#include "unit.h"

#include "audit/pattern.h"

typedef struct {
    const char *pattern, *name;
    bool matches;
} Row;

static void hold(PatternSyntax syntax, const Row *rows, size_t count)
{
    for (const Row *row = rows; row < rows + count; row++)
        if (pattern_matches((Pattern){syntax, row->pattern}, row->name, NULL) != row->matches)
            fail_msg("'%s' against '%s' should be %d", row->pattern, row->name, row->matches);
}

TEST(globs_match_whole_names)
{
    static const Row rows[] = {{"a*c", "a/b/c", true}, {"a?c", "abc", true},   {"a?c", "ac", false},
                               {"b", "abc", false},    {"[a]", "a", false},    {"[a]", "[a]", true},
                               {"*ab", "aab", true},   {"a\\*", "a\\b", true}, {"A", "a", false}};
    hold(PATTERN_GLOB, rows, G_N_ELEMENTS(rows));
}

TEST(substrings_never_go_back)
{
    static const Row rows[] = {
        {"b", "abc", true},     {"ab$", "ab_ab", false}, {"^ab*ab$", "ab_ab", true},
        {"a$ # x", "ba", true}, {"^", "a", true},        {"$", "a", false},
        {"a*$", "ab", true},    {"*^a", "a", false},     {"", "", false}};
    hold(PATTERN_SUBSTRING, rows, G_N_ELEMENTS(rows));
}

/* Every string of up to `longest` bytes of `alphabet`. */
static GPtrArray *all_strings(const char *alphabet, size_t longest)
{
    GPtrArray *strings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(strings, g_strdup(""));
    for (unsigned i = 0; strlen(strings->pdata[i]) < longest; i++)
        for (const char *byte = alphabet; *byte; byte++)
            g_ptr_array_add(strings, g_strdup_printf("%s%c", (char *)strings->pdata[i], *byte));
    return strings;
}

static void hold_to_brute_force(PatternSyntax syntax, const char *alphabet)
{
    g_autoptr(GPtrArray) patterns = all_strings(alphabet, 4);
    g_autoptr(GPtrArray) names = all_strings("abc", 5);
    unsigned covered = 0;
    for (unsigned i = 0; i < patterns->len * patterns->len; i++) {
        Pattern wide = {syntax, patterns->pdata[i / patterns->len]};
        Pattern narrow = {syntax, patterns->pdata[i % patterns->len]};
        if (!pattern_covers(wide, narrow))
            continue;
        covered++;
        for (unsigned n = 0; n < names->len; n++)
            if (pattern_matches(narrow, names->pdata[n], NULL) &&
                !pattern_matches(wide, names->pdata[n], NULL))
                fail_msg("'%s' does not cover '%s': %s", wide.text, narrow.text,
                         (char *)names->pdata[n]);
    }
    assert_true(covered > 10 * patterns->len);
}

TEST(covering_agrees_with_brute_force)
{
    hold_to_brute_force(PATTERN_GLOB, "ab*?");
    hold_to_brute_force(PATTERN_SUBSTRING, "ab*^$");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(globs_match_whole_names),
                                       cmocka_unit_test(substrings_never_go_back),
                                       cmocka_unit_test(covering_agrees_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
