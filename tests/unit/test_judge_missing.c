/* The judge's table for a name that the binaries lack, cell by cell. */
#include "judge_kit.h"

typedef enum {
    HAS_DWARF,
    SYMBOLS_ONLY,
    LOADS_PLUGINS,
    LOOKS_UP_ENTRIES,
    OF_A_SUITE,
    ONE_OF_MANY_FAMILIES,
    NEEDS_LOST_LIBRARY,
    STRIPPED_CLIENT,
    STRIPPED_IMPORTER,
    FILE_UNOPENED,
    SEARCH_CUT,
    STRIPPED,
    TWINS,
    NO_OWNER,
} Binaries;

typedef enum {
    HAVE_IT,
    LACK_IT,
    MAY_MAKE_IT,
    UNREADABLE,
    A_STRANGERS,
    NONE,
    KINDS_OF_SOURCES
} SourceKind;

static void set_binaries(Sketch *sketch, Binaries binaries)
{
    static const MissingLibrary lost = {(char *)"liblost.so"};
    Provider *provider = sketch_gone(sketch, 0);
    Surroundings *surroundings = &sketch->surroundings[0];
    provider->is_described = binaries != SYMBOLS_ONLY && binaries != STRIPPED;
    provider->loads_plugins = binaries == LOADS_PLUGINS || binaries == LOOKS_UP_ENTRIES;
    provider->looks_up_symbols = binaries == LOOKS_UP_ENTRIES;
    provider->is_of_suite = binaries == OF_A_SUITE;
    provider->lacks_subfamily = binaries == LOADS_PLUGINS || binaries == OF_A_SUITE;
    provider->is_minor = binaries == ONE_OF_MANY_FAMILIES;
    sketch->object_facts[0].lacking = binaries == NEEDS_LOST_LIBRARY ? &lost : NULL;
    sketch->object_facts[0].stripped_client =
        binaries == STRIPPED_CLIENT ? &sketch->objects[1] : NULL;
    surroundings->stripped_importer = binaries == STRIPPED_IMPORTER ? &sketch->objects[1] : NULL;
    surroundings->is_search_cut = binaries == SEARCH_CUT;
    sketch->objects[0].has_symtab = binaries != STRIPPED;
    if (binaries == FILE_UNOPENED)
        g_ptr_array_add(sketch->scope.unopened, (char *)"lib/cache.node");
    if (binaries >= TWINS)
        surroundings->providers = NULL;
    if (binaries == TWINS) {
        surroundings->new_family = (char *)"qgt";
        surroundings->twins = surroundings->missing_names = 3;
    }
}

static Sketch *sketch_of(Binaries binaries, SourceKind kind)
{
    static const SourceAnswer answers[] = {
        [HAVE_IT] = {.presence = SOURCE_FOUND, .place = {"wgt.c", 5}},
        [LACK_IT] = {.presence = SOURCE_NOT_THERE, .defines_family = true},
        [MAY_MAKE_IT] = {.presence = SOURCE_NOT_THERE,
                         .defines_family = true,
                         .maker = {"wgt.h", 9}},
        [UNREADABLE] = {.defines_family = true, .unreadable = "private.c"},
        [A_STRANGERS] = {.presence = SOURCE_NOT_THERE, .defines_family = true},
        [NONE] = {0},
    };
    Sketch *sketch = sketch_new("leak:wgt_pool_drain\n");
    set_binaries(sketch, binaries);
    sketch->frames[0].source = kind == NONE ? NULL : &answers[kind];
    sketch->frames[0].owner.origin = kind < A_STRANGERS ? ORIGIN_OWN : ORIGIN_LIBRARY;
    return sketch;
}

#define KEPT "dormant keep in-source"
#define GONE "stale remove gone"
#define THEIRS "stale review gone"
#define LIKELY "stale review likely-gone"
#define HIDDEN "dormant review hidden"
#define ABSENT "dormant review absent"

TEST(each_cell_of_the_table)
{
    static const struct {
        Binaries first, last;
        const char *outcomes[KINDS_OF_SOURCES];
    } rows[] = {
        {HAS_DWARF, HAS_DWARF, {KEPT, GONE, LIKELY, LIKELY, THEIRS, THEIRS}},
        {SYMBOLS_ONLY, SEARCH_CUT, {KEPT, LIKELY, LIKELY, LIKELY, LIKELY, LIKELY}},
        {STRIPPED, STRIPPED, {KEPT, LIKELY, LIKELY, HIDDEN, HIDDEN, HIDDEN}},
        {TWINS, TWINS, {KEPT, LIKELY, LIKELY, LIKELY, LIKELY, LIKELY}},
        {NO_OWNER, NO_OWNER, {KEPT, LIKELY, LIKELY, ABSENT, ABSENT, ABSENT}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        for (Binaries binaries = rows[i].first; binaries <= rows[i].last; binaries++)
            for (SourceKind kind = HAVE_IT; kind < KINDS_OF_SOURCES; kind++) {
                g_autoptr(Sketch) sketch = sketch_of(binaries, kind);
                assert_string_equal(sketch_outcome(sketch), rows[i].outcomes[kind]);
            }
}

TEST(with_complete_the_sources_only_hold_back_a_removal)
{
    static const struct {
        Binaries binaries;
        SourceKind sources;
        const char *outcome;
    } rows[] = {
        {HAS_DWARF, LACK_IT, GONE},
        {HAS_DWARF, HAVE_IT, "stale review gone"},
        {HAS_DWARF, MAY_MAKE_IT, "stale review gone"},
        {HAS_DWARF, UNREADABLE, "stale review gone"},
        {STRIPPED, HAVE_IT, "stale review hidden"},
        {STRIPPED, LACK_IT, "stale review hidden"},
        {NO_OWNER, NONE, "stale review absent"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_of(rows[i].binaries, rows[i].sources);
        sketch->policy.complete = true;
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
    }
}

TEST(what_could_not_be_read_is_not_missing)
{
    g_autoptr(Sketch) damaged = sketch_of(HAS_DWARF, LACK_IT);
    damaged->frames[0].gap = &damaged->objects[1];
    assert_string_equal(sketch_outcome(damaged), "unknown review unreadable");

    g_setenv("DEBUGINFOD_URLS", "file:///none", true);
    g_autoptr(Sketch) fetched = sketch_of(STRIPPED, NONE);
    fetched->objects[0].has_dwarf = false;
    fetched->objects[0].build_id = (char *)"ab12";
    fetched->scope.may_fetch_debug_files = fetched->policy.complete = true;
    assert_string_equal(sketch_outcome(fetched), "unknown review hidden");
}

TEST(the_caller_stands_in_for_an_owner_unless_it_calls_back)
{
    for (int is_indirect = false; is_indirect <= true; is_indirect++) {
        g_autoptr(Sketch) sketch =
            sketch_new("{\nr\nMemcheck:Cond\nfun:grab\nfun:wgt_pool_open\n}\n");
        sketch_missing(sketch, 0);
        Calls calls = {.is_indirect = is_indirect};
        sketch->links[1].calls = &calls;
        assert_string_equal(sketch_outcome(sketch), is_indirect ? ABSENT : THEIRS);
    }
}

TEST(one_name_in_the_sources_does_not_vouch_for_the_others)
{
    for (int is_gone = false; is_gone <= true; is_gone++) {
        g_autoptr(Sketch) sketch =
            sketch_new("{\nr\nMemcheck:Cond\nfun:wgt_one\n...\nfun:wgt_two\n}\n");
        sketch_missing(sketch, 0);
        sketch->sources[0].presence = SOURCE_FOUND;
        if (is_gone)
            sketch_gone(sketch, 2);
        else
            sketch_missing(sketch, 2);
        assert_string_equal(sketch_outcome(sketch), is_gone ? THEIRS : ABSENT);
    }
}

TEST(a_family_has_moved_with_three_twins_and_a_tenth_of_its_names)
{
    static const struct {
        const char *rule;
        unsigned twins, names;
        const char *outcome;
    } rows[] = {
        {"leak:orte_init", 2, 2, ABSENT},    {"leak:orte_init", 3, 3, LIKELY},
        {"leak:orte_init", 10, 100, LIKELY}, {"leak:orte_init", 9, 100, ABSENT},
        {"leak:test_init", 3, 3, ABSENT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        Surroundings *surroundings = sketch_missing(sketch, 0);
        surroundings->new_family = (char *)"prte";
        surroundings->twins = rows[i].twins;
        surroundings->missing_names = rows[i].names;
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
    }
}

TEST(having_been_live_proves_nothing_gone)
{
    static const struct {
        Binaries binaries;
        SourceKind sources;
        const char *outcome;
        Level level;
    } rows[] = {
        {HAS_DWARF, NONE, THEIRS " regressed", LEVEL_ERROR},
        {SYMBOLS_ONLY, NONE, LIKELY " regressed", LEVEL_ERROR},
        {STRIPPED, NONE, HIDDEN " regressed", LEVEL_WARNING},
        {STRIPPED, HAVE_IT, KEPT " regressed", LEVEL_NOTE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_of(rows[i].binaries, rows[i].sources);
        StoredRule earlier = {"old.json", VERDICT_LIVE, .matches = sketch_list(sketch)};
        sketch->facts.earlier = &earlier;
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
        assert_int_equal(result_finding(sketch->result, &check_regressed)->level, rows[i].level);
    }
}

TEST(what_was_accepted_stays_so_within_the_table)
{
    static const struct {
        const Check *accepted;
        Binaries binaries;
        SourceKind sources;
        bool holds;
    } rows[] = {
        {&check_hidden, STRIPPED, LACK_IT, true},   {&check_absent, NO_OWNER, LACK_IT, true},
        {&check_absent, STRIPPED, NONE, true},      {&check_gone, SYMBOLS_ONLY, NONE, true},
        {&check_gone, HAS_DWARF, HAVE_IT, true},    {&check_likely_gone, NO_OWNER, NONE, true},
        {&check_hidden, SYMBOLS_ONLY, NONE, false}, {&check_likely_gone, HAS_DWARF, NONE, false},
        {&check_too_broad, STRIPPED, NONE, false},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rows); i++) {
        const Check *check = rows[i / 2].accepted;
        g_autoptr(Sketch) sketch = sketch_of(rows[i / 2].binaries, rows[i / 2].sources);
        BaselineEntry entry = {check, check->verdict == VERDICT_STALE ? "wgt_pool_drain" : ""};
        StoredRule earlier = {"old.json", VERDICT_LIVE, .matches = sketch_list(sketch)};
        sketch->facts.earlier = &earlier;
        if (i % 2)
            sketch->facts.baseline = sketch_array(sketch, &entry, sizeof entry, 1);
        else
            sketch->facts.waived = check_bit(check);
        const Result *result = sketch_judge(sketch, NULL);
        for (unsigned n = 0; n < result->findings->len; n++)
            assert_int_equal(((Finding *)result->findings->pdata[n])->acceptance != FINDING_NEW,
                             rows[i / 2].holds);
        assert_int_equal(result->action == ACTION_KEEP, rows[i / 2].holds);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_of_the_table),
        cmocka_unit_test(with_complete_the_sources_only_hold_back_a_removal),
        cmocka_unit_test(what_could_not_be_read_is_not_missing),
        cmocka_unit_test(the_caller_stands_in_for_an_owner_unless_it_calls_back),
        cmocka_unit_test(one_name_in_the_sources_does_not_vouch_for_the_others),
        cmocka_unit_test(a_family_has_moved_with_three_twins_and_a_tenth_of_its_names),
        cmocka_unit_test(having_been_live_proves_nothing_gone),
        cmocka_unit_test(what_was_accepted_stays_so_within_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
