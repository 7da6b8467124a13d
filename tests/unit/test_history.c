/* What a text defines, when a commit counts as a rename, and how a pattern takes the new name. */
#include "../../audit/history/trace.h"
#include "unit.h"

static GPtrArray *read_text(const char *path, const char *code)
{
    ProjectFile file = {path, path, file_kind(path)};
    g_autofree char *buffer = g_malloc(SOURCE_PADDING + strlen(code) + SOURCE_PADDING);
    SourceText source = {&file, .text = buffer + SOURCE_PADDING, .length = strlen(code)};
    memcpy(source.text, code, source.length);
    source_text_clean(&source);
    return definitions_read(&source);
}

static bool defines(const char *path, const char *code, PatternSyntax syntax, const char *pattern)
{
    g_autoptr(GPtrArray) definitions = read_text(path, code);
    SourceName name = source_name_of((Pattern){syntax, pattern}, SEES_FUN);
    bool is_defined = name.name && any_definition_is_of(definitions, &name);
    g_free(name.name);
    return is_defined;
}

TEST(only_a_definition_of_the_whole_name_counts)
{
    assert_true(defines("a.c", "static int pool_grow(void) { }", PATTERN_GLOB, "pool_grow*"));
    assert_true(defines("a.c", "int\npool_grow(void)\n{ }", PATTERN_GLOB, "pool_grow.part.0"));
    const char *const others[] = {"int pool_grow(void);", "void f(void) { pool_grow(); }",
                                  "/* int pool_grow(void) { } */", "int pool_grow_ex(void) { }",
                                  "struct pool_grow { int size; };"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(defines("a.c", others[i], PATTERN_SUBSTRING, "pool_grow"));
}

TEST(a_definition_has_its_scopes_and_its_language)
{
    const char *code = "namespace tide { void Pool::drain(int) { } class Reef { }; }";
    assert_true(defines("a.cc", code, PATTERN_GLOB, "_ZN4tide4Pool5drainEi"));
    assert_true(defines("a.cc", code, PATTERN_SUBSTRING, "Pool::drain"));
    assert_true(defines("a.cc", code, PATTERN_SUBSTRING, "tide::Reef::~Reef"));
    assert_false(defines("a.cc", code, PATTERN_SUBSTRING, "tide::Reef::drain"));
    assert_false(defines("a.c", "void drain(int) { }", PATTERN_SUBSTRING, "std::drain"));
    assert_true(defines("a.f90", "SUBROUTINE DSOLVE(N)\nEND\n", PATTERN_GLOB, "dsolve_"));
}

/* What `old` has become: "new" for a rename, "new?" for a likeness, and "" for neither. */
static void assert_successor(const char *before, const char *after, const char *expected)
{
    Revision revision = {.before = side_new(), .after = side_new()};
    side_add(&revision.before, "a.c", read_text("a.c", before));
    side_add(&revision.after, "a.c", read_text("a.c", after));
    side_compare(&revision.before, &revision.after);
    side_compare(&revision.after, &revision.before);
    SourceName name = {(char *)"old", DEFINES_FUNCTION};
    Successor successor = revision_successor(&revision, &name);
    g_autofree char *found = g_strconcat(successor.likest ? successor.likest->definition->name : "",
                                         successor.likest && !successor.is_rename ? "?" : "", NULL);
    side_clear(&revision.before);
    side_clear(&revision.after);
    assert_string_equal(found, expected);
}

/* A function of `count` words, the first `shared` of which every such function has. */
static void add_function(GString *code, const char *name, unsigned shared, unsigned count)
{
    g_string_append_printf(code, "void %s() {", name);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(code, " %s_%u;", i < shared ? "shared" : name, i);
    g_string_append(code, " }\n");
}

typedef struct {
    unsigned words, shared; /* of the two bodies */
    unsigned callers, swapped;
    unsigned rival; /* the words that a second new function shares, which they call too */
    bool is_moved;  /* to below another function */
} Change;

static void assert_change(Change change, const char *expected)
{
    g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
    add_function(before, "old", change.words, change.words);
    add_function(before, "kept", 0, 1);
    add_function(after, change.is_moved ? "kept" : "new", change.is_moved ? 0 : change.shared,
                 change.words);
    add_function(after, change.is_moved ? "new" : "kept", change.is_moved ? change.shared : 0,
                 change.words);
    add_function(after, "two", change.rival, change.words);
    for (unsigned i = 0; i < change.callers; i++) {
        g_string_append_printf(before, "void use%u() { old(); }\n", i);
        g_string_append_printf(after, "void use%u() { two(); %s }\n", i,
                               i < change.swapped ? "new();" : "");
    }
    assert_successor(before->str, after->str, expected);
}

TEST(a_rename_has_a_like_body_and_takes_over_the_callers)
{
    assert_change((Change){100, 45, 100, 75}, "new");
    assert_change((Change){100, 44, 100, 100}, "");
    assert_change((Change){100, 100, 100, 74}, "new?");
}

TEST(without_callers_the_body_is_untouched_and_telling_or_in_place)
{
    assert_change((Change){100, 85, .is_moved = true}, "new");
    assert_change((Change){100, 84, .is_moved = true}, "new?");
    assert_change((Change){20, 20, .is_moved = true}, "new");
    assert_change((Change){19, 19, .is_moved = true}, "");
    assert_change((Change){4, 4}, "new");
    assert_change((Change){3, 3}, "new?");
    assert_successor("void old() { a(); }", "void old_ex() { a(); }", "old_ex");
    assert_change((Change){4, 3}, "");
    assert_successor("int old(int x) { return x + 1; }", "int new(int x) { return x - 1; }", "");
}

TEST(a_function_that_was_split_has_no_new_name)
{
    assert_change((Change){100, 65, 1, 1, .rival = 50}, "new");
    assert_change((Change){100, 64, 1, 1, .rival = 50}, "new?");
}

TEST(two_functions_that_became_one_have_no_new_name)
{
    const char *before = "void old() { a(); } void twin() { a(); } void use() { old(); } "
                         "void go() { twin(); }";
    assert_successor(before, "void new() { a(); } void use() { new(); } void go() { new(); }",
                     "new?");
    assert_successor(before, "void new() { a(); } void use() { new(); } void go() { }", "new");
}

TEST(a_function_that_was_there_before_is_no_new_name)
{
    assert_successor("void old() { a(); } void twin() { a(); } void use() { old(); }",
                     "void twin() { a(); } void use() { twin(); }", "");
}

TEST(a_function_keeps_its_name_in_a_renamed_namespace)
{
    assert_successor(
        "namespace a { void old() { f(); } void twin() { f(); } void use() { old(); } }",
        "namespace b { void old() { f(); } void twin() { f(); } void use() { twin(); } }",
        "b::old");
}

TEST(a_table_or_a_renamed_caller_shows_the_swap)
{
    assert_successor("void old() { a(); b(); } void x() {} struct ops ops = { .run = old };",
                     "void x() {} void new() { a(); c(); } struct ops ops = { .run = new };",
                     "new");
    assert_successor("void old() { a(); b(); } void x() {} void up() { d(); e(); old(); }",
                     "void x() {} void new() { a(); c(); } void top() { d(); e(); new(); }", "new");
}

TEST(a_pattern_keeps_its_spelling)
{
    static const struct {
        const char *pattern, *old, *new, *expected;
        bool has_new_parameters;
    } rows[] = {
        {"^pool_grow$", "pool_grow", "pool_extend", "^pool_extend$"},
        {"pool_grow.part.*", "pool_grow", "grow", "grow.part.*"},
        {"_ZN4tide4Pool5drainEi", "tide::Pool::drain", "tide::Arena::empty_all",
         "_ZN4tide5Arena9empty_allEi"},
        {"_ZN4tide4Pool5drainEi", "tide::Pool::drain", "tide::Pool::flush", "_ZN4tide4Pool5flushE*",
         true},
        {"_ZN4tide5drainEi", "tide::drain", "tide::Pool::drain", NULL},
        {"tide::drain", "tide::drain", "tide::Pool::drain", "tide::Pool::drain"},
        {"Pool::drain(int)", "tide::Pool::drain", "tide::Pool::flush", "Pool::flush(", true},
        {"Pool::~Pool", "tide::Pool", "tide::Arena", "Arena::~Arena"},
        {"Pool::grow_Pool", "Pool::grow_Pool", "Arena::grow_Pool", "Arena::grow_Pool"},
        {"__mesh_MOD_refine", "mesh::refine", "mesh::polish", "__mesh_MOD_polish"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Pattern pattern = {*rows[i].pattern == '_' ? PATTERN_GLOB : PATTERN_SUBSTRING,
                           rows[i].pattern};
        g_autofree char *respelt =
            respell_pattern(pattern, rows[i].old, rows[i].new, rows[i].has_new_parameters);
        assert_string_equal(respelt ?: "none", rows[i].expected ?: "none");
    }
}

static void run_in(const char *folder, const char *script)
{
    int status = -1;
    assert_true(g_spawn_sync(folder, (char *[]){(char *)"sh", (char *)"-ec", (char *)script, NULL},
                             NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
}

/* How many commits before the working tree the search finds the name; 0 if it does not. */
static unsigned place_found(const char *top, const char *name, SearchLimits limits)
{
    Repository *repository = repository_open(top, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) rule_paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(rule_paths, g_build_filename(top, "rules.supp", NULL));
    Trace trace = {
        .rule_paths = rule_paths, .name = {(char *)name, DEFINES_FUNCTION}, .paths = paths};
    g_ptr_array_add(traces, &trace);
    search_definitions(repository, traces, &limits);
    repository_free(repository);
    return trace.defined_at;
}

TEST(each_part_of_the_search_ends_at_its_limit)
{
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    run_in(top, "unset GIT_DIR GIT_INDEX_FILE; export GIT_CONFIG_GLOBAL=/dev/null; git init -q\n"
                "echo leak:pool_ruled >rules.supp\n"
                "for name in first ruled sampled last; do\n"
                "  echo \"void pool_$name() { }\" >a.c; git add a.c\n"
                "  [ $name = first ] || git add rules.supp\n"
                "  git -c user.name=t -c user.email=t@example.org commit -qm $name\n"
                "done");
    size_t ample = 1 << 20;
    assert_int_equal(place_found(top, "pool_ruled", (SearchLimits){.for_rules = ample}), 3);
    assert_int_equal(place_found(top, "pool_ruled", (SearchLimits){.for_rules = 1}), 0);
    assert_int_equal(place_found(top, "pool_sampled", (SearchLimits){ample, ample}), 2);
    assert_int_equal(place_found(top, "pool_sampled", (SearchLimits){ample, 1}), 0);
    g_autofree char *removal = g_strdup_printf("rm -rf '%s'", top);
    run_in(NULL, removal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_definition_of_the_whole_name_counts),
        cmocka_unit_test(a_definition_has_its_scopes_and_its_language),
        cmocka_unit_test(a_rename_has_a_like_body_and_takes_over_the_callers),
        cmocka_unit_test(without_callers_the_body_is_untouched_and_telling_or_in_place),
        cmocka_unit_test(a_function_that_was_split_has_no_new_name),
        cmocka_unit_test(two_functions_that_became_one_have_no_new_name),
        cmocka_unit_test(a_function_that_was_there_before_is_no_new_name),
        cmocka_unit_test(a_function_keeps_its_name_in_a_renamed_namespace),
        cmocka_unit_test(a_table_or_a_renamed_caller_shows_the_swap),
        cmocka_unit_test(a_pattern_keeps_its_spelling),
        cmocka_unit_test(each_part_of_the_search_ends_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
