/* What each kind of repair needs, and what each action is given for. */
#include "judge_kit.h"

#define BLOCK(frames) "{\nr\nMemcheck:Cond\n" frames "\n}\n"

static void add_near(Sketch *sketch, Near near)
{
    NameShape shape;
    name_shape_of_symbol(near.symbol, &shape);
    near.object = &sketch->objects[0];
    near.stem = sketch_text(sketch, shape.stem, shape.length);
    g_array_append_val(sketch->surroundings[0].near, near);
}

#define NEAR(kind, symbol, ...)                         \
    {                                                   \
        kind, NULL, (char *)(symbol), NULL, __VA_ARGS__ \
    }

static void assert_change(Sketch *sketch, Change change, const char *repaired)
{
    const Result *result = sketch->result ?: sketch_judge(sketch, NULL);
    assert_int_equal(result->change, change);
    assert_string_equal(result->repaired ? result->repaired->str : "", repaired);
    bool is_removed = change == CHANGE_REMOVE || change == CHANGE_MERGE;
    assert_int_equal(result->action == ACTION_REMOVE, is_removed);
    assert_int_equal(result->action == ACTION_REPAIR, !is_removed && change != CHANGE_NONE);
}

TEST(a_new_name_is_applied_only_if_it_is_sure)
{
    static const struct {
        Near near, rival;
        Change change;
        const char *repaired;
    } rows[] = {
        {NEAR(NEAR_RESPELT, "wgt_pool_fill_v2", 75),
         {0},
         CHANGE_REPLACE,
         "leak:^wgt_pool_fill_v2$"},
        {NEAR(NEAR_RESPELT, "wgt_pool_fill_v2", 75), NEAR(NEAR_RESPELT, "wgt_pool_fill_v3", 75),
         CHANGE_NONE, ""},
        {NEAR(NEAR_RESPELT, "wgt_pool_fill_async", 70, 2), {0}, CHANGE_NONE, ""},
        {NEAR(NEAR_RESPELT, "wgt_pool_fill_impl", 70, 3),
         {0},
         CHANGE_REPLACE,
         "leak:^wgt_pool_fill_impl$"},
        {NEAR(NEAR_RENAME, "wgt_arena_fill", 50, 3), {0}, CHANGE_REPLACE, "leak:^wgt_arena_fill$"},
        {NEAR(NEAR_RENAME, "wgt_arena_fill", 50, 2), {0}, CHANGE_REMOVE, ""},
        {NEAR(NEAR_RENAME, "wgt_arena_fill", 50, 3), NEAR(NEAR_RENAME, "wgt_heap_fill", 50, 3),
         CHANGE_NONE, ""},
        {NEAR(NEAR_RENAME, "wgt_pool", 45), {0}, CHANGE_NONE, ""},
        {NEAR(NEAR_RENAME, "wgt_pool_file", 71), {0}, CHANGE_NONE, ""},
        {NEAR(NEAR_RENAME, "wgt_pool_file", 70), {0}, CHANGE_REMOVE, ""},
        {NEAR(NEAR_TWIN, "wgx_pool_fill", 100), {0}, CHANGE_NONE, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new("leak:^wgt_pool_fill$");
        sketch_own_gone(sketch, 0);
        add_near(sketch, rows[i].near);
        if (rows[i].rival.symbol)
            add_near(sketch, rows[i].rival);
        assert_change(sketch, rows[i].change, rows[i].repaired);
    }
}

TEST(another_form_of_the_function_is_not_pinned_again)
{
    static const struct {
        const char *rule, *symbol, *repaired;
    } rows[] = {
        {BLOCK("fun:_Z8wgt_filli"), "_Z8wgt_filll", ""},
        {BLOCK("fun:_ZN4mesh3Log4openEi"), "_ZN4mesh3Log4openEPKc", ""},
        {BLOCK("fun:_ZN4mesh3Log4openERKSs"),
         "_ZN4mesh3Log4openERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
         BLOCK("fun:_ZN4mesh3Log4openE*")},
        {BLOCK("fun:_Z8wgt_fillj"), "_Z8wgt_fillm", BLOCK("fun:_Z8wgt_fill*")},
        {BLOCK("fun:_ZN4mesh3LogC2Ex"), "_ZN4mesh3LogC2El", BLOCK("fun:_ZN4mesh3LogC*")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch_gone(sketch, 0);
        add_near(sketch, (Near)NEAR(NEAR_VARIANT, rows[i].symbol, 100));
        assert_change(sketch, *rows[i].repaired ? CHANGE_REPLACE : CHANGE_NONE, rows[i].repaired);
    }
}

static Sketch *respelt(const char *rule, const char *symbol)
{
    Sketch *sketch = sketch_new(rule);
    sketch_gone(sketch, 0);
    add_near(sketch, (Near)NEAR(NEAR_RESPELT, symbol, 80));
    return sketch;
}

static void lose_the_name(Sketch *repaired)
{
    sketch_gone(repaired, 0);
}

static void make_an_allocator(Sketch *repaired)
{
    repaired->resolved[0].is_known = true;
    repaired->resolved[0].known = (KnownCode){"wgt_gets", ROLE_WRAPPER, .reason = "all"};
}

static void put_in_the_file(Sketch *repaired)
{
    repaired->facts.stands_as = &repaired->facts;
}

TEST(a_repair_that_fails_its_trial_licenses_no_removal)
{
    void (*const spoilers[])(Sketch *) = {lose_the_name, make_an_allocator};
    for (size_t i = 0; i < G_N_ELEMENTS(spoilers); i++) {
        g_autoptr(Sketch) sketch = respelt("leak:^wgt_get$", "wgt_gets");
        sketch_judge(sketch, spoilers[i]);
        assert_string_equal(sketch_outcome(sketch), "stale review gone");
    }
}

TEST(a_rule_that_may_be_needed_keeps_its_place)
{
    g_autoptr(Sketch) inlined = respelt("leak:^wgt_fill$\n", "wgt_fill_v2");
    g_array_index(inlined->surroundings[0].providers, Provider, 0).is_described = false;
    assert_change(inlined, CHANGE_ADD, "leak:^wgt_fill_v2$\n");

    for (int is_there = false; is_there <= true; is_there++) {
        g_autoptr(Sketch) sketch = respelt("leak:^wgt_fill$\n", "wgt_fill_v2");
        StoredRule other = {"arm.json", VERDICT_LIVE, .matches = sketch_list(sketch),
                            .need = STORED_LIVE};
        sketch->facts.elsewhere = &other;
        sketch_judge(sketch, is_there ? put_in_the_file : NULL);
        assert_string_equal(sketch_outcome(sketch), is_there ? "dormant keep live-elsewhere"
                                                             : "dormant repair live-elsewhere");
        assert_int_equal(sketch->result->change, is_there ? CHANGE_NONE : CHANGE_ADD);
    }
}

TEST(a_repair_that_fits_both_platforms_replaces_the_rule)
{
    g_autoptr(Sketch) sketch = sketch_new(BLOCK("fun:_Z8wgt_fillj"));
    StoredRule other = {"arm.json", VERDICT_LIVE, .matches = sketch_list(sketch),
                        .need = STORED_LIVE};
    sketch->facts.elsewhere = &other;
    sketch_gone(sketch, 0);
    add_near(sketch, (Near)NEAR(NEAR_VARIANT, "_Z8wgt_fillm", 100));
    assert_change(sketch, CHANGE_REPLACE, BLOCK("fun:_Z8wgt_fill*"));
}

TEST(a_dead_rule_for_a_whole_library_is_not_woken)
{
    static const struct {
        const char *rule;
        Change change;
        const char *repaired;
    } rows[] = {
        {BLOCK("obj:/usr/lib/libpool.so.0.4"), CHANGE_NONE, ""},
        {BLOCK("obj:/usr/lib/libpool.so.0.4\n..."), CHANGE_NONE, ""},
        {BLOCK("obj:/usr/lib/libpool.so.3.4"), CHANGE_NONE, ""},
        {BLOCK("obj:/usr/lib/libpool.so.0.4\nfun:wgt_open"), CHANGE_NONE, ""},
        {BLOCK("obj:/usr/lib/libpool-2.17.so\nfun:wgt_open"), CHANGE_NONE, ""},
        {BLOCK("obj:/usr/lib/libpool.so.3.4\nfun:wgt_open"), CHANGE_REPLACE,
         BLOCK("obj:*/libpool.so.3*\nfun:wgt_open")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch_missing(sketch, 0);
        sketch->objects[0].name = (char *)"libpool.so.3";
        add_near(sketch, (Near)NEAR(NEAR_LIBRARY, "/lib/libpool.so.3", 0));
        assert_change(sketch, rows[i].change, rows[i].repaired);
    }
}

TEST(live_rules)
{
    static const char *const rows[][2] = {
        {"leak:wgt_open", "live keep"},
        {"leak:realloc", "live review too-broad"},
        {"leak:wgt_grow.part.4", "live repair fragile"},
        {BLOCK("fun:UnknownInlinedFun\nfun:wgt_open"), "live keep fragile"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i][0]);
        assert_string_equal(sketch_outcome(sketch), rows[i][1]);
        g_autoptr(Sketch) waived = sketch_new(rows[i][0]);
        waived->facts.waived = check_bit(&check_too_broad) | check_bit(&check_fragile);
        assert_int_equal(sketch_judge(waived, NULL)->action, ACTION_KEEP);
    }
}

TEST(a_repeat_is_removed_and_no_binaries_call_for_review)
{
    g_autoptr(Sketch) repeat = sketch_new("leak:wgt_open");
    repeat->facts.repeats = repeat->facts.rule;
    assert_change(repeat, CHANGE_MERGE, "");

    g_autoptr(Sketch) unresolved = sketch_new("leak:wgt_open");
    g_ptr_array_set_size(unresolved->scope.objects, 0);
    assert_string_equal(sketch_outcome(unresolved), "unknown review");
}

TEST(a_rule_has_grown_at_half_as_much_again)
{
    for (unsigned now = 149; now <= 150; now++) {
        g_autoptr(Sketch) sketch = sketch_new("leak:wgt_");
        StoredRule earlier = {"old.json", VERDICT_LIVE, .match_count = 100};
        sketch->facts.earlier = &earlier;
        g_array_index(sketch->lookups[0].answer.groups, HitGroup, 0).count = now;
        assert_string_equal(sketch_outcome(sketch),
                            now == 150 ? "live keep broadened" : "live keep");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_name_is_applied_only_if_it_is_sure),
        cmocka_unit_test(another_form_of_the_function_is_not_pinned_again),
        cmocka_unit_test(a_repair_that_fails_its_trial_licenses_no_removal),
        cmocka_unit_test(a_rule_that_may_be_needed_keeps_its_place),
        cmocka_unit_test(a_repair_that_fits_both_platforms_replaces_the_rule),
        cmocka_unit_test(a_dead_rule_for_a_whole_library_is_not_woken),
        cmocka_unit_test(live_rules),
        cmocka_unit_test(a_repeat_is_removed_and_no_binaries_call_for_review),
        cmocka_unit_test(a_rule_has_grown_at_half_as_much_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
