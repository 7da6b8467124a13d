#include "unit.h"

#include "audit/names.h"
#include "audit/runtime.h"

TEST(stems_and_families)
{
    static const struct {
        const char *pattern, *stem, *family, *subfamily;
        bool is_generic;
    } rows[] = {
        {"opal_dss_pack", "opal_dss_pack", "opal", "opal_dss"},
        {"^_net_malloc$", "_net_malloc", "net", ""},
        {"hipMemcpyAsync", "hipMemcpyAsync", "hip", "hipMemcpy"},
        {"gomp_", "gomp_", "gomp", ""},
        {"Kite::", "Kite::", "Kite", ""},
        {"_ZN5store4Pool4growEm.cold", "store::Pool::grow", "store", "store::Pool"},
        {"_ZN5store4PoolC1Ei", "store::Pool::C", "store", "store::Pool"},
        {"_ZN4kite3fly17h0123456789abcdefE", "kite::fly", "kite", ""},
        {"src/ring_buffer.c", "ring_buffer", "ring", ""},
        {"std::thread::join", "std::thread::join", "std", "std::thread", true},
        {"_ZN4kite3BoxIiE3getEv", "kite::Box", "kite", "", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        NameShape shape;
        char key[LONGEST_STEM + 1];
        name_shape_of_pattern((Pattern){PATTERN_SUBSTRING, rows[i].pattern}, &shape);
        assert_string_equal(shape.stem, rows[i].stem);
        name_key(&shape, name_family_length(&shape), key);
        assert_string_equal(key, rows[i].family);
        name_key(&shape, name_subfamily_length(&shape), key);
        assert_string_equal(key, rows[i].subfamily);
        assert_int_equal(shape.is_generic, rows[i].is_generic);
    }
}

TEST(library_stems)
{
    static const char *const rows[][2] = {{"/lib/libc-2.17.so", "libc"},
                                          {"*/libfoo.so.1.*", "libfoo"},
                                          {"libhsa-runtime64.so$", "libhsa-runtime64"},
                                          {"*/lib*gl.so", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *stem = library_stem(rows[i][0]);
        assert_int_equal(g_strcmp0(stem, rows[i][1]), 0);
    }
}

TEST(each_symbolizer_has_its_spelling)
{
    static const unsigned gnu = SHOWN_LIBBACKTRACE | SHOWN_ADDR2LINE;
    static const struct {
        const char *symbol, *pattern;
        unsigned shown;
    } rows[] = {
        {"_Z4hold1AIS_IiEE", "A<A<int> >", gnu | SHOWN_LLVM_14},
        {"_Z4hold1AIS_IiEE", "A<A<int>>", SHOWN_LLVM_19},
        {"_ZZ4ringvENKUliE0_clEi", "{lambda(int)#2}", gnu},
        {"_ZZ4ringvENKUliE0_clEi", "'lambda0'(int)", SHOWN_LLVM},
        {"_Z4ringv.part.0", "ring() (.part.0)", SHOWN_LLVM},
        {"_Z4ringv", "^_Z4ring", SHOWN_BY_OPTION},
        {"_Z4ringv", "ring(int)", 0},
        /* Only LLVM shows the return type of the template that a local class is in. */
        {"_ZZ4ringIiEN4kite4WingEvEN3Job3runEv", "kite::Wing", SHOWN_PERHAPS},
    };
    g_auto(Spellings) spellings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *shown = NULL;
        spellings_set(&spellings, rows[i].symbol);
        assert_int_equal(
            spellings_match(&spellings, (Pattern){PATTERN_SUBSTRING, rows[i].pattern}, &shown),
            rows[i].shown);
    }
}

TEST(valgrind_prefers_one_alias)
{
    static const char *const rows[][2] = {{"PMPI_Send", "MPI_Send"},
                                          {"open", "open64"},
                                          {"api@@V1", "api"},
                                          {"_ZN1AC1Ev", "_ZN1AC2Ev"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GArray) aliases = g_array_new(false, false, sizeof(Symbol));
        for (size_t n = 0; n < 2; n++)
            g_array_append_val(aliases,
                               ((Symbol){rows[i][n], 16, 8, SYMBOL_FUNCTION, TABLE_SYMTAB, true}));
        const Symbol *both = &g_array_index(aliases, Symbol, 0);
        assert_null(valgrind_preferred_alias(&both[0], aliases, ~0U));
        assert_ptr_equal(valgrind_preferred_alias(&both[1], aliases, ~0U), &both[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stems_and_families),
                                       cmocka_unit_test(library_stems),
                                       cmocka_unit_test(each_symbolizer_has_its_spelling),
                                       cmocka_unit_test(valgrind_prefers_one_alias)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
