/* Breadth, luck, slips and the conditions of a build: what each check finds, and what it spares. */
#include "judge_kit.h"

#define BLOCK(kind, frames) "{\nr\nMemcheck:" kind "\n" frames "\n}\n"
#define TWELVE_WILDCARDS \
    "fun:malloc\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*\nfun:*"

enum {
    NONE = -1
};

static const Finding *finding_of(Sketch *sketch, const Check *check)
{
    return result_finding(sketch->result ?: sketch_judge(sketch, NULL), check);
}

static int breadth_of(Sketch *sketch)
{
    const Finding *finding = finding_of(sketch, &check_too_broad);
    return finding ? (int)finding->level : NONE;
}

/* Why the rule is fragile: the cause of the last such finding; REASON_NONE if it is not. */
static const char *luck_of(Sketch *sketch)
{
    const Result *result = sketch->result ?: sketch_judge(sketch, NULL);
    const char *sentence = REASON_NONE;
    for (unsigned i = 0; i < result->findings->len; i++)
        if (((const Finding *)result->findings->pdata[i])->check == &check_fragile)
            sentence = ((const Finding *)result->findings->pdata[i])->cause.sentence;
    return sentence;
}

/* Makes the first frame's one group of matches this, in the first `objects` of the scope. */
static void match_as(Sketch *sketch, HitKind kind, Fit fit, unsigned objects)
{
    Answer *answer = &sketch->lookups[0].answer;
    HitGroup *group = &g_array_index(answer->groups, HitGroup, 0);
    answer->objects = sketch_array(sketch, (unsigned[]){0, 1, 2}, sizeof(unsigned), objects);
    *group = (HitGroup){kind, fit, objects, group->examples, answer->objects};
}

TEST(breadth_by_the_pattern)
{
    static const struct {
        const char *rule;
        int level;
    } rows[] = {
        {"leak:pool_open", NONE},
        {"leak:*", LEVEL_ERROR},
        {"leak:libasan.so.6", LEVEL_ERROR},
        {"leak:libc-2.17.so", LEVEL_ERROR},
        {"leak:libc-client.so", NONE},
        {"race:libtbb.so.2", LEVEL_WARNING},
        {"race_top:libtbb.so.2", NONE},
        {"leak:ld-linux-aarch64.so", LEVEL_WARNING},
        {"leak:/usr/lib64", LEVEL_ERROR},
        {"leak:/usr/lib64/libpool.so", NONE},
        {"leak:^___interceptor_malloc$", LEVEL_ERROR},
        {"leak:operator new(unsigned int)", LEVEL_ERROR},
        {"leak:obmalloc.c", LEVEL_ERROR},
        {"leak:pool/obmalloc.cc", NONE},
        {"leak:pool_malloc", LEVEL_WARNING},
        {"leak:pool_table_malloc", NONE},
        {"leak:pool_malloc_table", NONE},
        {"call-stack-contains:main", LEVEL_ERROR},
        {"function-name-matches:malloc", NONE},
        {"[address]\nsrc:*", LEVEL_ERROR},
        {"[address]\nglobal:*=init", NONE},
        {"src:*\nsrc:*/pool/*=sanitize", NONE},
        {"fun:main", NONE},
        {BLOCK("Free", "fun:_ZdaPvm"), LEVEL_ERROR},
        {BLOCK("Free", "fun:_ZdaPvm\nfun:pool_close"), NONE},
        {BLOCK("Leak", "fun:_ZnwjRKSt9nothrow_t"), LEVEL_ERROR},
        {BLOCK("Leak", "match-leak-kinds: possible\nfun:_Znwm"), LEVEL_WARNING},
        {BLOCK("Leak", "...\nfun:dlopen@@GLIBC_2.2.5"), LEVEL_WARNING},
        {BLOCK("Leak", "...\nfun:call_init.part.0"), LEVEL_WARNING},
        {BLOCK("Leak", "fun:calloc\n...\nfun:pthread_create*"), LEVEL_NOTE},
        {BLOCK("Leak", "fun:calloc\n...\nfun:pthread_create*\nfun:pool_start"), NONE},
        {BLOCK("Cond", "fun:pthread_create*"), NONE},
        {BLOCK("Leak", TWELVE_WILDCARDS), LEVEL_ERROR},
        {BLOCK("Leak", TWELVE_WILDCARDS "\nfun:pool_open"), LEVEL_WARNING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        if (breadth_of(sketch) != rows[i].level)
            fail_msg("%s: level %d", rows[i].rule, breadth_of(sketch));
    }
}

TEST(breadth_by_what_matches)
{
    static const struct {
        const char *rule;
        HitKind kind;
        Fit fit;
        unsigned objects; /* the third is the program */
        const char *library, *allocator;
        int level;
    } rows[] = {
        {"called_from_lib:libp", HIT_MODULE, FIT_NAME, 1, .level = NONE},
        {"called_from_lib:libp", HIT_MODULE, FIT_NAME, 2, .level = LEVEL_WARNING},
        {"race:libpoo", HIT_MODULE, FIT_NAME, 2, .level = NONE},
        {"race:libpoo", HIT_MODULE, FIT_NAME, 3, .level = LEVEL_ERROR},
        {"leak:/nightly/", HIT_SOURCE, FIT_BUILD_ROOT, 1, .level = LEVEL_ERROR},
        {"leak:/base/", HIT_MODULE, FIT_DIRECTORY, 1, .level = NONE},
        {"leak:/base/", HIT_MODULE, FIT_DIRECTORY, 1, "libc.so.6", .level = LEVEL_ERROR},
        {"race_top:/base/", HIT_MODULE, FIT_DIRECTORY, 1, "libc.so.6", .level = NONE},
        {"leak:helpers.c", HIT_SOURCE, FIT_NAME, 1, .level = NONE},
        {"leak:helpers.c", HIT_SOURCE, FIT_NAME, 1, NULL, "xmalloc", LEVEL_ERROR},
        {"leak:/base/", HIT_SOURCE, FIT_DIRECTORY, 1, NULL, "xmalloc", LEVEL_WARNING},
        {"leak:libpool", HIT_MODULE, FIT_NAME, 1, NULL, "xmalloc", NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        match_as(sketch, rows[i].kind, rows[i].fit, rows[i].objects);
        sketch->objects[0].name = (char *)rows[i].library ?: sketch->objects[0].name;
        sketch->facts.build =
            (BuildFacts){.allocator = rows[i].allocator, .allocator_source = "a.c"};
        if (breadth_of(sketch) != rows[i].level)
            fail_msg("row %zu: level %d", i, breadth_of(sketch));
    }
}

TEST(a_whole_library_and_the_accidents_of_its_name)
{
    for (int is_foreign = false; is_foreign <= true; is_foreign++) {
        g_autoptr(Sketch) sketch = sketch_new("leak:libpool");
        match_as(sketch, HIT_MODULE, FIT_NAME, 1);
        if (is_foreign)
            sketch->lookups[0].answer.foreign_source =
                (Hit){&sketch->objects[1], (char *)"use-libpool.c"};
        assert_string_equal(sketch_outcome(sketch),
                            is_foreign ? "live review too-broad" : "live keep whole-library");
    }
    g_autoptr(Sketch) sketch = sketch_new("leak:libpool.so");
    match_as(sketch, HIT_MODULE, FIT_NAME, 1);
    sketch->facts.build =
        (BuildFacts){.caller = &sketch->objects[2], .called = sketch_list(sketch)};
    const GArray *notes = finding_of(sketch, &check_whole_library)->notes;
    assert_says(g_array_index(notes, Reason, 0).sentence, "{object} calls {names} there");
}

TEST(luck)
{
    static const struct {
        const char *rule;
        unsigned shown;
        const char *why;
    } rows[] = {
        {"leak:libpool.so.1", SHOWN_ALWAYS, REASON_NONE},
        {"leak:libpool.so.1.2", SHOWN_ALWAYS, "is pinned to one version of"},
        {"leak:/lib64/libpool.so", SHOWN_ALWAYS, "is pinned to a directory that"},
        {BLOCK("Cond", "fun:pool_grow.cold"), SHOWN_ALWAYS, REASON_NONE},
        {BLOCK("Cond", "fun:pool_grow.part.1"), SHOWN_ALWAYS, "is pinned to a clone that"},
        {BLOCK("Cond", "fun:_ZN4pool4grow17h0123456789abcdefE"), SHOWN_ALWAYS,
         "is pinned to a Rust hash"},
        {BLOCK("Cond", "fun:pool_grow\nfun:UnknownInlinedFun"), SHOWN_ALWAYS,
         "stops matching with Valgrind"},
        {"leak:ns::grow", SHOWN_ALWAYS, REASON_NONE},
        {"leak:ns::grow", SHOWN_LLVM, "matches only under llvm-symbolizer"},
        {"fun:pool_grow", SHOWN_LLVM, REASON_NONE},
        {"fun:pool_grow", SHOWN_BY_OPTION, "is the plain name of a C++"},
        {"src:pool.c", SHOWN_BY_OPTION, "is only the end of a path"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch->lookups[0].answer.shown = rows[i].shown;
        assert_says(luck_of(sketch), rows[i].why);
    }
}

TEST(a_clone_is_unpinned_no_further_than_its_function)
{
    static const struct {
        const char *rule, *unpinned;
        size_t longest_stem;
        const char *suggestion;
    } rows[] = {
        {BLOCK("Cond", "fun:pool_grow.part.1"), "pool_grow*", 9, "fun:pool_grow*"},
        {BLOCK("Cond", "fun:pool_grow.part.1"), "pool_grow*", 10, "fun:pool_grow.*"},
        {BLOCK("Cond", "fun:pool*_*grow.part.1"), "pool*_*grow*", 10, "fun:pool*_*grow.*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch->resolved[0].unpinned = &(Lookup){{PATTERN_GLOB, rows[i].unpinned},
                                                 .answer.longest_stem = rows[i].longest_stem};
        assert_string_equal(finding_of(sketch, &check_fragile)->suggestion, rows[i].suggestion);
    }
}

TEST(valgrind_always_has_the_loaders_debug_file)
{
    for (int is_loader = false; is_loader <= true; is_loader++) {
        g_autoptr(Sketch) sketch = sketch_new(BLOCK("Cond", "fun:pool_grow"));
        match_as(sketch, HIT_FUNCTION, FIT_NAME, 2);
        sketch->lookups[0].answer.needs_debug_file = true;
        sketch->objects[1].name = (char *)(is_loader ? "ld-linux-x86-64.so.2" : "libother.so");
        assert_says(luck_of(sketch), is_loader ? REASON_NONE : "matches only while the debug");
    }
}

TEST(a_slip_is_dead_only_if_nothing_could_match)
{
    static const struct {
        bool is_certain, is_intended_there, has_gap, is_dead;
    } rows[] = {
        {true, false, true, true},
        {false, true, false, true},
        {false, true, true, false},
        {false, false, false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new("race: pool_open");
        sketch_missing(sketch, 0);
        sketch->resolved[0].slip = (Slip){"a space", .is_certain = rows[i].is_certain};
        sketch->resolved[0].intended = &(Lookup){.answer.count = rows[i].is_intended_there};
        sketch->frames[0].gap = rows[i].has_gap ? &sketch->objects[1] : NULL;
        assert_int_equal(finding_of(sketch, &check_dead_pattern) != NULL, rows[i].is_dead);
    }
}

static void assert_condition(Sketch *sketch, const char *why)
{
    assert_says(luck_of(sketch), why);
    assert_int_equal(sketch->result->verdict, VERDICT_LIVE);
    assert_int_equal(sketch->result->change, CHANGE_NONE);
}

TEST(checks_that_look_at_no_rule)
{
    static const struct {
        const char *rule;
        unsigned checks;
        bool is_program_checked;
        const char *why;
    } rows[] = {
        {"bounds:pool_get", CHECKS_OTHER | CHECKS_RECOVERING, true, REASON_NONE},
        {"bounds:pool_get", CHECKS_OTHER | CHECKS_FATAL, false,
         "the rule does nothing in this build: the {name}"},
        {"bounds:pool_get", CHECKS_OTHER | CHECKS_FATAL | CHECKS_RECOVERING, true, REASON_NONE},
        {"bounds:pool_get", CHECKS_OTHER | CHECKS_FATAL | CHECKS_UNKNOWN, true, REASON_NONE},
        {"bounds:pool_get", CHECKS_OTHER | CHECKS_MINIMAL, true,
         "the rule does nothing in this build: what"},
        {"bounds:pool_get", CHECKS_OTHER, true, REASON_NONE},
        {"bounds:pool_get", 0, true,
         "the rule does nothing in this build: {object} is not instrumented by {name}, which"},
        {"bounds:pool_get", 0, false, REASON_NONE},
        {"bounds:Pool::get", 0, true, REASON_NONE},
        {"race_top:pool_get", 0, true,
         "the rule does nothing in this build: {object} is not instrumented by {name}, so"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch->policy.complete = true;
        sketch->facts.build = (BuildFacts){true, rows[i].checks,
                                           rows[i].is_program_checked ? &sketch->objects[2] : NULL};
        assert_condition(sketch, rows[i].why);
    }
}

TEST(runtimes_that_do_not_see_the_rule)
{
    static const struct {
        const char *rule;
        HookState hook;
        bool has_runtime, knows_it;
        const char *why;
    } rows[] = {
        {"leak:pool_open", HOOK_CALLED, .why = REASON_NONE},
        {"leak:pool_open", HOOK_MANGLED, .why = "{other} never reads the rule: {name}()"},
        {"leak:pool_open", HOOK_NOT_EXPORTED,
         .why = "{other} never reads the rule: the program does"},
        {"vptr:pool_open", HOOK_UNCALLED, .why = "{other} never reads the rule: the program's"},
        {"leak:<unknown module>", HOOK_CALLED, false, false, "only newer runtimes, such"},
        {"leak:<unknown module>", HOOK_CALLED, true, false,
         "the rule does nothing in this build: the runtime"},
        {"leak:<unknown module>", HOOK_CALLED, true, true, REASON_NONE},
        {"local-bounds:pool_get", HOOK_CALLED, true, false, "the runtime in {object} does"},
        {"local-bounds:pool_get", HOOK_CALLED, true, true, REASON_AS_GIVEN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch->file->hook_state = rows[i].hook;
        sketch->facts.build =
            (BuildFacts){.runtime = rows[i].has_runtime ? &sketch->objects[1] : NULL,
                         .runtime_knows_it = rows[i].knows_it};
        assert_condition(sketch, rows[i].why);
    }
}

TEST(a_rule_that_is_cut_short_covers_no_other)
{
    static const char text[] = BLOCK("Cond", "fun:a\nfun:b") BLOCK("Cond", "fun:a\nfun:b\nfun:c")
        BLOCK("Cond", "fun:a\nfun:b\nfun:d");
    g_autoptr(RuleFile) file =
        rule_file_parse("", text, strlen(text), (RuleReading){.num_callers = 2});
    assert_true(rule_covers(file->rules->pdata[0], file->rules->pdata[2]));
    assert_false(rule_covers(file->rules->pdata[1], file->rules->pdata[2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(breadth_by_the_pattern),
        cmocka_unit_test(breadth_by_what_matches),
        cmocka_unit_test(a_whole_library_and_the_accidents_of_its_name),
        cmocka_unit_test(luck),
        cmocka_unit_test(a_clone_is_unpinned_no_further_than_its_function),
        cmocka_unit_test(valgrind_always_has_the_loaders_debug_file),
        cmocka_unit_test(a_slip_is_dead_only_if_nothing_could_match),
        cmocka_unit_test(checks_that_look_at_no_rule),
        cmocka_unit_test(runtimes_that_do_not_see_the_rule),
        cmocka_unit_test(a_rule_that_is_cut_short_covers_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
