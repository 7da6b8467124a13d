/* The thresholds behind the facts on a missing name, each from either side. */
#include "unit.h"

#include "audit/owners.h"

TEST(whose_family_it_is)
{
    static const struct {
        const char *object, *name;
        unsigned members, functions;
        Claim claim;
    } rows[] = {
        {"libx.so", "wgt_open", 20, 100, CLAIM_MAIN},
        {"libx.so", "wgt_open", 19, 100, CLAIM_MINOR},
        {"libx.so", "wgt_open", 10, 100, CLAIM_MINOR},
        {"libx.so", "wgt_open", 9, 100, CLAIM_NONE},
        {"libx.so", "wgt_open", 2, 2, CLAIM_MAIN},
        {"libx.so", "wgt_open", 1, 1, CLAIM_NONE},
        {"libwgt.so", "wgt_open", 1, 100, CLAIM_MAIN},
        {"libmill.so", "mille_open", 1, 100, CLAIM_MAIN},
        {"libwgt.so", "wgte_open", 1, 100, CLAIM_NONE},
        {"libx.so", "test_open", 90, 100, CLAIM_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Object object = {.name = (char *)rows[i].object, .is_requested = true, .has_symtab = true};
        NameShape shape;
        name_shape_of_symbol(rows[i].name, &shape);
        assert_int_equal(
            family_share_claim(&(FamilyShare){&object, rows[i].members, rows[i].functions}, &shape,
                               false),
            rows[i].claim);
    }
}

TEST(reserved_names_do_not_vouch_for_plain_ones)
{
    Object runtime = {.name = (char *)"libtsan.so.2", .has_symtab = true};
    FamilyShare share = {&runtime, .members = 50, .functions = 100, .reserved = 50};
    NameShape shape;
    name_shape_of_symbol("tsan_reset_ids", &shape);
    assert_int_equal(family_share_claim(&share, &shape, false), CLAIM_NONE);
    name_shape_of_symbol("__tsan_reset_ids", &shape);
    assert_int_equal(family_share_claim(&share, &shape, false), CLAIM_MAIN);
}

TEST(a_needed_library_provides_a_minor_family_only_if_it_is_stripped)
{
    NameShape shape;
    name_shape_of_symbol("wgt_open", &shape);
    for (int has_symtab = false; has_symtab <= true; has_symtab++) {
        Object object = {.name = (char *)"libx.so", .has_symtab = has_symtab};
        assert_int_equal(family_share_claim(&(FamilyShare){&object, 10, 100}, &shape, false),
                         has_symtab ? CLAIM_NONE : CLAIM_MINOR);
    }
}

TEST(statics_that_begin_alike_are_no_prefix)
{
    Object object = {.name = (char *)"libx.so", .is_requested = true, .has_symtab = true};
    FamilyShare share = {&object, .members = 10, .functions = 100, .local = 10};
    NameShape shape;
    name_shape_of_symbol("fix_host_name", &shape);
    assert_int_equal(family_share_claim(&share, &shape, false), CLAIM_STATICS);
    assert_int_equal(family_share_claim(&share, &shape, true), CLAIM_MINOR);
}

TEST(what_dwarf_must_cover)
{
    assert_true(dwarf_covers_family(&(FamilyShare){.members = 100, .described = 95}));
    assert_false(dwarf_covers_family(&(FamilyShare){.members = 100, .described = 94}));
    assert_true(dwarf_covers_object(90, 100));
    assert_false(dwarf_covers_object(89, 100));
}

TEST(a_winner_is_clear_of_its_rival)
{
    for (unsigned second = 65; second <= 66; second++) {
        Near near[] = {{NEAR_TWIN, .likeness = 80}, {NEAR_TWIN, .likeness = second}};
        g_autoptr(GArray) all =
            g_array_append_vals(g_array_new(false, false, sizeof(Near)), near, 2);
        assert_int_equal(surroundings_winner(&(Surroundings){.near = all}, NEAR_TWIN) != NULL,
                         second == 65);
    }
}

TEST(a_distinctive_name_is_long)
{
    static const struct {
        const char *name;
        bool is_distinctive;
    } rows[] = {{"abcde_fghij_klm", true},
                {"abcde_fghij_kl", false},
                {"abcdefghi_jklmnopq", true},
                {"abcdefghi_jklmnop", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        NameShape shape;
        name_shape_of_symbol(rows[i].name, &shape);
        assert_int_equal(name_is_distinctive(&shape, 0), rows[i].is_distinctive);
    }
}

TEST(a_new_spelling_is_no_sibling)
{
    static const struct {
        const char *old, *new;
        bool is_respelt;
    } rows[] = {
        {"wgt_pool_open", "wgtPoolOpen", true}, {"wgt_pool_open", "_wgt_poolopen", true},
        {"wgt_raise", "wgt_raise_v2", true},    {"wgt_raise", "wgt_raise_high_now", false},
        {"wgt_pool", "wgt_pool_free", false},   {"wgt::Pool", "wgt::Pool::grow", false},
        {"wgt_shelf", "wgt_shelves", true},     {"wgt_books", "wgt_book", true},
        {"wgt_readv", "wgt_read", false},       {"wgt_open_legacy", "wgt_open", false},
        {"wgt_load", "wgt_loading", true},      {"wgt_load", "wgt_loadable", false},
        {"wgt_get", "wgt_gets", false},         {"wgt_slot1", "wgt_slot12", false},
        {"wgt_lock", "wgt_unlock", false},      {"wgt_pool", "wgt_pool_stats", false},
        {"wgt_grow", "wgt_grow_locked", true},  {"wgt_grow", "wgt_grow_r", true},
        {"wgt_grow", "wgt_grow2", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_int_equal(names_are_alike(rows[i].old, rows[i].new), rows[i].is_respelt);
}

TEST(a_change_of_words_keeps_the_operation)
{
    static const char *const rows[][3] = {
        {"wgt_pool_open", "wgt_arena_open", "pool>arena"},
        {"wgt_pool_init", "wgt_pool_setup", "init>setup"},
        {"wgt_pool_grow_old", "wgt_pool_grow", "old>"},
        {"wgt_pool_open", "wgt_pool_close", "none"},
        {"wgt_pool", "wgt_arena", "none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *change = name_change(rows[i][0], rows[i][1]);
        assert_string_equal(change ?: "none", rows[i][2]);
    }
}

TEST(a_change_that_parts_two_functions_is_no_renaming)
{
    static const char *const stems[] = {"wgt_row_get", "wgtRowPeek", "wgt_row_get_all",
                                        "wgt_cell_put"};
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        g_hash_table_add(names, name_in_words(stems[i]));
    assert_true(change_parts_two_of("get>peek", names));
    assert_true(change_parts_two_of(">all", names));
    assert_true(change_parts_two_of("all>", names));
    assert_false(change_parts_two_of("get>put", names));
    assert_false(change_parts_two_of("row>cell", names));
}

TEST(a_short_namespace_is_only_a_prefix)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    Scope scope = {.objects = objects};
    Lookup three = {{PATTERN_SUBSTRING, "tim::graph"}, SEES_FUNCTION};
    Lookup four = {{PATTERN_SUBSTRING, "tide::graph"}, SEES_FUNCTION};
    assert_int_equal(subject_of(&three, NULL, &scope).form, SUBJECT_PREFIX);
    assert_int_equal(subject_of(&four, NULL, &scope).form, SUBJECT_LIBRARY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whose_family_it_is),
        cmocka_unit_test(reserved_names_do_not_vouch_for_plain_ones),
        cmocka_unit_test(a_needed_library_provides_a_minor_family_only_if_it_is_stripped),
        cmocka_unit_test(statics_that_begin_alike_are_no_prefix),
        cmocka_unit_test(what_dwarf_must_cover),
        cmocka_unit_test(a_winner_is_clear_of_its_rival),
        cmocka_unit_test(a_distinctive_name_is_long),
        cmocka_unit_test(a_new_spelling_is_no_sibling),
        cmocka_unit_test(a_change_of_words_keeps_the_operation),
        cmocka_unit_test(a_change_that_parts_two_functions_is_no_renaming),
        cmocka_unit_test(a_short_namespace_is_only_a_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
