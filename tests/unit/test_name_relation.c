#include "unit.h"

#include "audit/allocators.h"
#include "audit/names.h"

#define HASH_A "h0123456789abcdef"
#define HASH_B "hfedcba9876543210"

static void assert_word(Word word, const char *expected)
{
    g_autofree char *text = g_strndup(word.start ?: "", word.length);
    assert_string_equal(text, expected);
}

TEST(a_name_has_the_same_parts_in_each_form)
{
    static const struct {
        const char *text, *qualified, *word, *parameters, *clone, *version;
    } rows[] = {
        {"grow.part.0", "grow", "grow", "", ".part.0", ""},
        {"open@@V_2", "open", "open", "", "", "@@V_2"},
        {"_ZNK4tide4Pool3getEi.cold", "tide::Pool::get", "get", "(int) const", ".cold", ""},
        {"tide::Pool::get(int) const [clone .cold]", "tide::Pool::get", "get", "(int) const",
         ".cold", ""},
        {"tide::Pool::get(int) const (.cold)", "tide::Pool::get", "get", "(int) const", ".cold",
         ""},
        {"char* tide::Box<a<b> >::get<int>(int)", "tide::Box<*::get<*", "get", "(int)", "", ""},
        {"_ZN4tide4nameB5cxx11Ev", "tide::name*", "name", "()", "", ""},
        {"tide::(anonymous namespace)::run()", "tide::*run", "run", "()", "", ""},
        {"_ZN4tide4PoolD2Ev", "tide::Pool::~Pool", "Pool", "()", "", ""},
        {"_ZN4tide4PoolclEi", "tide::Pool::operator()", "", "(int)", "", ""},
        {"_ZN4kite3fly17" HASH_A "E", "kite::fly", "fly", "", "", ""},
        {"_RNvCs1a2b_4kite3fly", "kite::fly", "fly", "", "", ""},
        {"_RINvCs1a2b_4kite4parkmEB2_", "kite::park::<*", "park", "", "", ""},
        {"_RNvMCs1a2b_4kiteNtB2_4Wing3fly", "<*::fly", "fly", "", "", ""},
        {"_RNvMINvCs1a_1a1bFGzzzzzzzzzz_EuEu3fly", "", "", "", "", ""},
        {"_ZN4tide*3runEv", "", "", "", "", ""},
        {"", "", "", "", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(ParsedName) name = name_parse(rows[i].text);
        assert_string_equal(name.qualified, rows[i].qualified);
        assert_string_equal(name.word, rows[i].word);
        assert_word(name.parameters, rows[i].parameters);
        assert_word(name.clone, rows[i].clone);
        assert_word(name.version, rows[i].version);
    }
}

TEST(a_mangled_name_has_a_stem_without_a_demangler)
{
    static const char *const rows[][2] = {
        {"_ZN4tide*3runEv", "tide::"},
        {"_ZN4tide5dr*", "tide::dr"},
        {"_ZN4tide4PoolB2v23runEv", "tide::Pool::run"},
        {"_ZN12_GLOBAL__N_13runEv", "run"},
        {"_ZThn8_N4tide3runEv", ""},
        {"_ZNSt6thread4joinEv", ""},
        {"_RNvNtCs1a2b_4kite4wing3fly", "kite::wing::fly"},
        {"_RNvCs*_4kite3fly", "kite::fly"},
        {"_RNCNvCs1a2b_4kite3fly0B3_", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        NameShape shape;
        name_shape_of_symbol(rows[i][0], &shape);
        assert_string_equal(shape.stem, rows[i][1]);
    }
}

static const struct {
    const char *old, *new;
    NameRelationKind kind;
    unsigned differences;
} relations[] = {
    {"grow", "grow", NAMES_SAME},
    {"_ZN4tide4growEi", "tide::grow(int)", NAMES_SAME},
    {"_Z4growi.cold", "grow(int) [clone .cold]", NAMES_SAME},
    {"hold(A<A<int> >)", "hold(A<A<int>>)", NAMES_SAME},
    {"_RNvCs1a2b_4kite3fly", "kite::fly", NAMES_SAME},

    {"grow", "grow.part.0", NAMES_RESPELLED, DIFFERS_IN_CLONE},
    {"_Z4growi.isra.0", "_Z4growi", NAMES_RESPELLED, DIFFERS_IN_CLONE},
    {"open@V1", "open@@V2", NAMES_RESPELLED, DIFFERS_IN_VERSION},
    {"_Z4namev", "_Z4nameB5cxx11v", NAMES_RESPELLED, DIFFERS_IN_ABI_TAG},
    {"_ZN4PoolC1Ev", "_ZN4PoolC2Ev", NAMES_RESPELLED, DIFFERS_IN_MANGLING},
    {"_ZL3runv", "_ZN12_GLOBAL__N_13runEv", NAMES_RESPELLED, DIFFERS_IN_MANGLING},
    {"_RNvCs1a2b_4kite3fly", "_RNvCs9z_4kite3fly", NAMES_RESPELLED, DIFFERS_IN_MANGLING},
    {"__mesh_MOD_refine", "mesh_mp_refine_", NAMES_RESPELLED, DIFFERS_IN_MANGLING},
    {"__mesh_MOD_refine", "_QMmeshPrefine", NAMES_RESPELLED, DIFFERS_IN_MANGLING},
    {"wgt_pool_open", "wgtPoolOpen", NAMES_RESPELLED, DIFFERS_IN_CASE},
    {"tide::Pool::grow()", "Tide::Pool::Grow()", NAMES_RESPELLED, DIFFERS_IN_CASE},
    {"wgt_cretae_all", "wgt_create_all", NAMES_RESPELLED, DIFFERS_BY_SLIP},
    {"wgt_adress", "wgt_address", NAMES_RESPELLED, DIFFERS_BY_SLIP},
    {"wgt_open", "wgt_open_v2", NAMES_RESPELLED, DIFFERS_BY_SUCCESSOR},
    {"wgt_open_v2", "wgt_open_v3", NAMES_RESPELLED, DIFFERS_BY_SUCCESSOR},
    {"wgt_open", "wgt_open2", NAMES_RESPELLED, DIFFERS_BY_SUCCESSOR},
    {"WgtOpen", "WgtOpenEx", NAMES_RESPELLED, DIFFERS_BY_SUCCESSOR},
    {"_ZN4tide4openEi", "_ZN4tide7open_exEi.cold", NAMES_RESPELLED,
     DIFFERS_BY_SUCCESSOR | DIFFERS_IN_CLONE},
    {"__mesh_MOD_cut", "__mesh_MOD_cut_v2", NAMES_RESPELLED, DIFFERS_BY_SUCCESSOR},

    {"_Z4growi", "_Z4growl", NAMES_OVERLOAD, DIFFERS_IN_PARAMETERS},
    {"_ZN1A3getEv", "_ZNK1A3getEv", NAMES_OVERLOAD, DIFFERS_IN_PARAMETERS},
    {"tide::grow", "tide::grow(int)", NAMES_OVERLOAD, DIFFERS_IN_PARAMETERS},
    {"_Z4openi", "_Z7open_exl", NAMES_OVERLOAD, DIFFERS_BY_SUCCESSOR | DIFFERS_IN_PARAMETERS},
    {"_ZN3BoxIiE3getEv", "_ZN3BoxIlE3getEv", NAMES_OVERLOAD, DIFFERS_IN_ARGUMENTS},
    {"_RINvCs1a_4kite4parkmEB2_", "_RINvCs1a_4kite4parkyEB2_", NAMES_OVERLOAD,
     DIFFERS_IN_ARGUMENTS},
    {"_ZN4kite4park17" HASH_A "E", "_ZN4kite4park17" HASH_B "E", NAMES_OVERLOAD, DIFFERS_IN_HASH},
    {"_ZN4kite4park17" HASH_A "E", "_RNvCs1a_4kite4park", NAMES_OVERLOAD, DIFFERS_IN_HASH},
    {"grow", "_ZN4tide4growEi", NAMES_OVERLOAD, DIFFERS_BY_ADDED_SCOPE | DIFFERS_IN_PARAMETERS},
    {"__mesh_MOD_refine", "refine", NAMES_OVERLOAD, DIFFERS_BY_DROPPED_SCOPE},

    {"kelp_read", "kelp_read_async", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"wgt_shelf", "wgt_shelves", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"wgt_entries", "wgt_entry", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"kelp_read", "kelp_readv", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"kelp_read", "kelp_read64", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"kelp_dial", "kelp_dial_v6", NAMES_SIBLING, DIFFERS_BY_QUALIFIER},
    {"kelp_read", "__kelp_read", NAMES_SIBLING, DIFFERS_BY_QUALIFIER | DIFFERS_IN_CASE},

    {"wgt_open_v2", "wgt_open"},
    {"wgt_dial_v4", "wgt_dial_v6"},
    {"wgt_lock", "wgt_unlock"},
    {"wgt_trial", "wgt_trail"},
    {"wgt_pool", "wgt_pool_free"},
    {"wgt_pool_get", "wgt_pools_get"},
    {"_Z4growi", "_ZN4tide4growEi"},
    {"tide::Pool::grow()", "tide::Pools::grow()"},
    {"tide::Pool", "tide::Pool::sync"},
    {"_ZN4PoolC1Ev", "_ZN4PoolD1Ev"},
    {"_ZN1AplEi", "_ZN1AmiEi"},
    {"_ZN1A3runEv", "_ZThn8_N1A3runEv"},
    {"_Z4ringv", "_ZZ4ringvENKUliE_clEi"},
    {"_ZZ4mainENKUliE_clEi", "_ZZ4mainENKUliE0_clEi"},
    {"solve", "solve._omp_fn.0"},
    {"<A as Drop>::drop", "<B as Drop>::drop"},
    {"__mesh_MOD_refine", "__grid_MOD_refine"},
    {"gmp_mp_add", "add"},
    {"wgt_open*", "wgt_open"},
    {"", "wgt_open"},
};

TEST(two_names_have_one_relation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++) {
        NameRelation relation = names_relate(relations[i].old, relations[i].new);
        if (relation.kind != relations[i].kind || relation.differences != relations[i].differences)
            fail_msg("%s to %s: kind %u, differences %#x", relations[i].old, relations[i].new,
                     relation.kind, relation.differences);
    }
}

TEST(a_wrapper_is_known_or_likely)
{
    static const struct {
        const char *function;
        bool is_known, is_likely;
    } rows[] = {
        {"malloc", true, true},
        {"g_strdup.part.0", true, true},
        {"_ZN5Arena4takeEm", true, true},
        {"Arena::take(unsigned long)", true, true},
        {"kelp_zalloc_array", false, true},
        {"_ZN4Pool8allocateEm", false, true},
        {"_Z4growPN4tide9AllocatorE", false, false},
        {"alloc_stats", false, false},
        {"main", false, false},
    };
    char own[] = "Arena::take";
    ProjectCode project = {(char *[]){own, NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_int_equal(hands_block_on(rows[i].function, &project, WRAPPERS_KNOWN),
                         rows[i].is_known);
        assert_int_equal(hands_block_on(rows[i].function, &project, WRAPPERS_LIKELY),
                         rows[i].is_likely);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_the_same_parts_in_each_form),
        cmocka_unit_test(a_mangled_name_has_a_stem_without_a_demangler),
        cmocka_unit_test(two_names_have_one_relation),
        cmocka_unit_test(a_wrapper_is_known_or_likely)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
