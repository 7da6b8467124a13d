#include "unit.h"

#include "audit/literals.h"

#define HOOK(body) "const char *__lsan_default_suppressions(void) {\n" body "}\n"

static GPtrArray *parse(const char *source, GPtrArray *warnings)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    literals_parse("rules.cc", source, strlen(source), files, warnings);
    return files;
}

/* "LINE:RULE" for each, with its condition in brackets; "!" for each warning. The caller frees. */
static char *list_rules(const char *source)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = parse(source, warnings);
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < files->len; i++) {
        const GPtrArray *rules = ((const RuleFile *)files->pdata[i])->rules;
        for (unsigned n = 0; n < rules->len; n++) {
            const Rule *rule = rules->pdata[n];
            g_string_append_printf(list, "%u:%s ", rule->span.line, rule->name);
            if (rule->condition)
                g_string_append_printf(list, "[%s] ", rule->condition);
        }
    }
    for (unsigned i = 0; i < warnings->len; i++)
        g_string_append_c(list, '!');
    return g_strchomp(g_string_free(list, false));
}

TEST(rules_are_read_at_their_lines)
{
    static const char *const rows[][2] = {
        {HOOK("return \"leak:a\\nleak:b\\n\"\n \"leak:c\";\n"), "2:leak:a 2:leak:b 3:leak:c"},
        {HOOK("return \"leak:\"\n \"a\\x62\\143\" \"\\n\";\n"), "2:leak:abc"},
        {HOOK("return R\"x(\nleak:a)\"\n  leak:b\n)x\";\n"), "3:leak:a)\" 4:leak:b"},
        {HOOK("return \"\\\nleak:a\\n\\\nleak:b\\n\";\n"), "3:leak:a 4:leak:b"},
        {HOOK("return /* \"leak:no\\n\" */ \"leak:a\\n\"; // \"leak:no\"\n"), "2:leak:a"},
        {HOOK("return\n#ifdef A\n\"leak:a\"\n#else\n\"leak:b\"\n#endif\n;\n"),
         "4:leak:a [#ifdef A] 6:leak:b [#else of #ifdef A]"},
        {"#if LSAN\n" HOOK("return \"leak:a\\n\";\n") "#endif\n", "3:leak:a"},
        {HOOK("#if A\nreturn \"leak:a\";\n#endif\nreturn \"\";\n"), "3:leak:a [#if A]"},
        {HOOK("return getenv(\"X\") ? \"leak:a\" : \"leak:b\";\n"), "2:leak:a 2:leak:b"},
        {"static char list[] = {\"leak:a\\n\"};\n" HOOK("return (const char *)list;\n"),
         "1:leak:a"},
        {"#define MORE \\\n \"leak:a\\n\"\n" HOOK("return MORE \"leak:b\\n\";\n"),
         "2:leak:a 4:leak:b"},
        {"char kTSanDefaultSuppressions[] =\n\"race:a\\n\"\n;", "2:race:a"},
        {HOOK("return \"leak:a\";\n") "char *__tsan_default_suppressions() { return \"race:b\"; }",
         "2:leak:a 4:race:b"},

        /* What takes a compiler is left out, and said. */
        {HOOK("return \"leak:\" NAME \"\\n\" \"leak:b\\n\";\n"), "2:leak:b !"},
        {HOOK("return OTHERS(\"x\") \"leak:b\\n\";\n"), "2:leak:b !"},
        {HOOK("return \"leak:\"\n#if A\n\"a\\n\"\n#else\n\"b\\n\"\n#endif\n\"leak:c\\n\";\n"),
         "8:leak:c !"},
        {HOOK("return build(\"leak:a\");\n"), "!"},

        /* These are no rules. */
        {"const char *__lsan_default_suppressions(void);\nchar *a = \"thread:%d\\n\";", ""},
        {"char *suppressions_help = \"signal: what to do\\n\";", ""},
        {"char *other = \"leak:a\\n\";\n" HOOK("return \"leak:b\";\n"), "3:leak:b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *list = list_rules(rows[i][0]);
        assert_string_equal(list, rows[i][1]);
    }
}

/* The source after `edits` to its first file. The caller frees. */
static char *apply(const RuleFile *file, const GArray *edits)
{
    g_autoptr(GArray) host_edits = NULL;
    assert_true(literals_translate(file, edits, &host_edits));
    const RuleFile *host = literals_host(file);
    GString *text = g_string_new(NULL);
    edits_apply((const Edit *)host_edits->data, host_edits->len, host->text,
                (Span){0, host->length}, text);
    return g_string_free(text, false);
}

TEST(edits_leave_valid_c)
{
    /* For each rule in turn: NULL leaves it, "+..." is added after it, and else it is replaced. */
    static const struct {
        const char *before, *changes[3], *after;
    } rows[] = {
        {"\"leak:a\\n\"; // why", {"leak:a\"\\?\?)\n"}, "\"leak:a\\\"\\\\?\\?)\\n\"; // why"},
        {"\"leak:\" \"\\x61\" \"\\n\";", {"leak:ab\n"}, "\"leak:\" \"\\141b\" \"\\n\";"},
        {"\"leak:a\\nleak:b\\nleak:c\\n\";", {NULL, ""}, "\"leak:a\\nleak:c\\n\";"},
        {"\"leak:a\\nleak:b\";", {"+leak:c\n"}, "\"leak:a\\nleak:c\\nleak:b\";"},
        {"\n  \"leak:a\";", {"+leak:b\n"}, "\n  \"leak:a\\n\"\n  \"leak:b\\n\";"},
        {"\r\n \"leak:a\\n\";", {"# c\nleak:a\n"}, "\r\n \"# c\\n\"\n \"leak:a\\n\";"},
        {"\n \"leak:a\\n\" // why\n \"leak:b\\n\";", {""}, "\n \"leak:b\\n\";"},
        {"\n \"leak:a\\n\"\n \"leak:b\\n\"\n \"leak:c\\n\";", {NULL, "", ""}, "\n \"leak:a\\n\";"},
        {"\n \"leak:a\\n\" // why\n \"leak:b\\n\";", {NULL, ""}, "\n \"leak:a\\n\" // why\n ;"},
        {"\n \"leak:\"\n \"a\\n\"\n \"leak:b\";", {""}, "\n \"leak:b\";"},
        {"\n \"leak:a\\n\"\n \"leak:b\\n\";", {"", ""}, "\n \"\";"},
        {"\n#if A\n\"leak:a\\n\"\n#endif\n\"leak:b\\n\";",
         {NULL, ""},
         "\n#if A\n\"leak:a\\n\"\n#endif\n\"\";"},
        {"\n#if A\n\"leak:a\\n\"\n#endif\n\"leak:b\\n\";", {""}, "\n#if A\n#endif\n\"leak:b\\n\";"},
        {"\n#if A\n\"leak:a\"\n#else\n\"leak:b\"\n#endif\n;",
         {""},
         "\n#if A\n\"\"\n#else\n\"leak:b\"\n#endif\n;"},
        {"R\"(\nleak:a\nleak:b\n)\";", {"", "leak:\\c\n"}, "R\"(\nleak:\\c\n)\";"},
        {"R\"(leak:a\n)\";", {"leak:f()\"\n"}, "\"leak:f()\\\"\\n\";"},
        {"\"\\\nleak:a\\n\\\nleak:b\\n\";", {""}, "\"\\\nleak:b\\n\";"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *source = g_strdup_printf(HOOK("return %s\n"), rows[i].before);
        g_autoptr(GPtrArray) files = parse(source, NULL);
        const RuleFile *file = files->pdata[0];
        g_autoptr(GArray) edits = NULL;
        for (unsigned n = 0; n < file->rules->len; n++) {
            const char *change = rows[i].changes[n];
            Span span = ((const Rule *)file->rules->pdata[n])->span;
            if (change)
                edits_add(&edits, *change == '+' ? span.end : span.start, span.end,
                          change + (*change == '+'));
        }
        g_autofree char *edited = apply(file, edits);
        g_autofree char *expected = g_strdup_printf(HOOK("return %s\n"), rows[i].after);
        assert_string_equal(edited, expected);
    }
}

TEST(a_macro_keeps_its_continuations)
{
    g_autoptr(GPtrArray) files =
        parse("#define R \\\n \"leak:a\\n\" \\\n \"leak:b\\n\"\n" HOOK("return R;"), NULL);
    const RuleFile *file = files->pdata[0];
    Span first = ((const Rule *)file->rules->pdata[0])->span,
         last = ((const Rule *)file->rules->pdata[1])->span;
    g_autoptr(GArray) edits = NULL;
    edits_add(&edits, first.end, first.end, "leak:c\n");
    edits_add(&edits, last.start, last.end, "");
    g_autofree char *edited = apply(file, edits);
    assert_string_equal(edited,
                        "#define R \\\n \"leak:a\\n\" \\\n \"leak:c\\n\"\n" HOOK("return R;"));
}

TEST(a_missing_newline_is_a_flaw_with_a_repair)
{
    g_autoptr(GPtrArray) files = parse(HOOK("return \"leak:a\"\n \"leak:b\\n\";"), NULL);
    const RuleFile *file = files->pdata[0];
    const Flaw *flaw = &g_array_index(((const Rule *)file->rules->pdata[0])->flaws, Flaw, 0);
    assert_int_equal(flaw->kind, FLAW_DEAD);
    g_autofree char *edited = apply(file, flaw->edits);
    assert_string_equal(edited, HOOK("return \"leak:a\\n\"\n \"leak:b\\n\";"));
}

TEST(a_rule_implies_those_of_the_branches_around_it)
{
    g_autoptr(GPtrArray) files = parse(
        HOOK("return \"leak:a\\n\"\n#if A\n\"leak:b\\n\"\n#else\n\"leak:b\\n\"\n#endif\n;"), NULL);
    Rule **rules = (Rule **)((const RuleFile *)files->pdata[0])->rules->pdata;
    assert_true(rule_implies(rules[1], rules[0]));
    assert_false(rule_implies(rules[0], rules[1]));
    assert_false(rule_implies(rules[2], rules[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_are_read_at_their_lines),
        cmocka_unit_test(edits_leave_valid_c),
        cmocka_unit_test(a_macro_keeps_its_continuations),
        cmocka_unit_test(a_missing_newline_is_a_flaw_with_a_repair),
        cmocka_unit_test(a_rule_implies_those_of_the_branches_around_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
