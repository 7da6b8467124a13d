#include "unit.h"

#include "../../audit/sources/families.h"

#include <glib/gstdio.h>

/* A rule's line, a file with its text, and what describe() should say. */
typedef struct {
    const char *rule, *path, *text, *answer;
} Row;

static char *describe(const SourceAnswer *answer)
{
    if (answer->presence == SOURCE_FOUND)
        return g_strdup_printf("%s %u%s%s", answer->is_defined ? "defined" : "used",
                               answer->place.line, answer->condition ? " " : "",
                               answer->condition ?: "");
    return g_strdup_printf("%s%s%s%s",
                           answer->presence == SOURCE_CANNOT_TELL ? "unknown"
                           : answer->defines_family               ? "gone"
                                                                  : "absent",
                           answer->maker.path ? " made" : "", answer->near.name ? " near " : "",
                           answer->near.name ?: "");
}

/* So many names are found by the starts of words, and a few by the sieve. */
static void ask_many_others(Sources *sources)
{
    for (int i = 0; i < 40; i++) {
        g_autofree char *name = g_strdup_printf("zq%02d", i);
        sources_ask(sources, (Pattern){PATTERN_GLOB, name}, SEES_FUN);
    }
}

static bool row_holds(const char *root, const Row *row, bool is_among_many)
{
    g_autofree char *path = g_build_filename(root, row->path, NULL),
                    *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(
        g_file_set_contents_full(path, row->text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Project) project = project_new(1);
    assert_true(project_add_root(project, root, NULL));
    g_autoptr(Sources) sources = sources_new(project, &(SourceSettings){0});
    bool is_fun = g_str_has_prefix(row->rule, "fun:"), is_src = g_str_has_prefix(row->rule, "src:");
    unsigned sees =
        SEES_FUNCTION | SEES_SOURCE | (g_str_has_prefix(row->rule, "race:") ? SEES_GLOBAL : 0);
    const SourceAnswer *answer = sources_ask(
        sources,
        (Pattern){is_fun || is_src ? PATTERN_GLOB : PATTERN_SUBSTRING, strchr(row->rule, ':') + 1},
        is_fun   ? SEES_FUN
        : is_src ? SEES_SRC
                 : sees);
    if (is_among_many)
        ask_many_others(sources);
    sources_run(sources);
    g_autofree char *said = describe(answer);
    g_remove(path);
    if (strcmp(folder, root) != 0)
        g_rmdir(folder);
    if (strcmp(said, row->answer) != 0)
        print_error("%s in %s: '%s', not '%s'\n", row->rule, row->text, said, row->answer);
    return strcmp(said, row->answer) == 0;
}

static void check_rows(const Row *rows, size_t count)
{
    g_autofree char *root = g_dir_make_tmp("sources-XXXXXX", NULL);
    size_t held = 0;
    for (size_t i = 0; i < count; i++)
        held += row_holds(root, &rows[i], false) && row_holds(root, &rows[i], true);
    g_rmdir(root);
    assert_int_equal(held, count);
}

#define KELP "int kelp_frond_a() {} int kelp_frond_b() {} int kelp_frond_c() {}\n"

TEST(c_code_is_a_witness_and_its_comments_are_none)
{
    static const Row rows[] = {
        {"fun:ab_cd", "a.c", "void f() { ab_cd(); }\nstatic int\nab_cd (void)\n{}", "defined 3"},
        {"fun:ab_cd", "a.c", "int ab_cd(a, b)\nint a; char *b;\n{}", "defined 1"},
        {"fun:ab_cd", "a.c", "API(int) ab_cd(void) __acquires(x) {}", "defined 1"},
        {"fun:ab_cd", "a.c", "void (*ab_cd(int a))(int) {}", "defined 1"},
        {"fun:ab_cd", "a.c", "#if A\nint f(int a) {\n#else\nint f() {\n#endif\n}\nint ab_cd() {}",
         "defined 7"},
        {"fun:ab_cd", "a.c", "#if A /* b */ && \\\n C\nint ab_cd() {}\n#endif",
         "defined 3 #if A && C"},
        {"fun:ab_cd", "a.h", "#ifndef A\n#define A\nint ab_cd();\n#endif", "used 3"},
        {"fun:ab_cd", "a.c", "#ifdef A\n#else\nint ab_cd() {}\n#endif",
         "defined 3 #else of #ifdef A"},
        {"fun:ab_cd", "a.c", "/* ab_cd() */ // ab_cd \\\n ab_cd\nchar *s = \"ab_cd failed\";",
         "absent"},
        {"fun:ab_cd", "a.c", "char q = '\"', *s = \"/*\"; int ab_cd() {} /**/", "defined 1"},
        {"fun:ab_cd", "a.cc", "auto s = R\"(\" /* )\"; int n = 1'000; int ab_cd() {}", "defined 1"},
        {"fun:ab_cd", "a.c", "// old\rint ab_cd() {}\r", "defined 2"},
        {"fun:ab_cd", "a.c", "/* not closed\nint ab_cd() {}", "used 2"},
        {"fun:ab_cd", "a.c", "void f() { dlsym(h, \"ab_cd\"); }", "used 1"},
        {"fun:ab_cd", "a.c", "asm(\".globl ab_cd\\n\");", "used 1"},
        {"fun:ab_cd", "a.c", "char *r = \"leak:ab_cd\\n\" \"leak:\" \"ab_cd\";", "absent"},
        {"fun:ab_cd", "a.c", "struct ab_cd { int ab_cde; };", "absent"},
        {"fun:start", "a.c", "void f() { int start = 0; }", "absent"},
        {"fun:ab_cd.part.0", "a.c.in", "int ab_cd() {}", "defined 1"},
        {"fun:ab_cd@@V_1", "a.inc", "int ab_cd() {}", "defined 1"},
        {"fun:a?_*_end", "a.cu", "__global__ void ab_cd_end() {}", "defined 1"},
        {"leak:frond_gr", "a.c", "int kelp_frond_grow() {}", "defined 1"},
        {"leak:^frond_grow", "a.c", "int kelp_frond_grow() {}", "absent"},
        {"race:hit_count", "a.c", "extern int hit_count;\nint hit_count = 0;", "defined 2"},
        {"fun:ab_cd", "a.c", "int a\\\nb_\\\r\ncd() {}", "defined 1"},
        {"fun:ab_cd", "a.c", "int a\\\nb\\\nc;\nint ab_cd() {}", "defined 4"},
        {"fun:ab_cd_", "a.f90", "subroutine ab_&\n  &cd()", "defined 1"},
        {"fun:ab_cd", "a.md", "int ab_cd() {}", "absent"},
        {"fun:ab_cd", "a.c.orig", "int ab_cd() {}", "absent"},
        {"fun:ab_cd", "a.supp.in", "fun:ab_cd", "absent"},
        {"fun:*", "a.c", "int ab_cd() {}", "unknown"},
        {"leak:libab.so", "a.c", "int libab() {}", "unknown"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

#define POOL "namespace tide { class API Pool : Base { public: Pool() : a(1), b{2} {}\n"

TEST(qualified_names_are_separate_words)
{
    static const Row rows[] = {
        {"fun:_ZN4tide4Pool5drainEi", "a.h", POOL "void drain(int); }; }", "used 2"},
        {"fun:_ZN4tide4Pool5drainEi.cold", "a.cc", "using namespace tide; void Pool::drain(int) {}",
         "defined 1"},
        {"fun:_ZN4tide4PoolIiE5drainEv", "a.cc",
         "template <class T> void tide::Pool<T>::drain() {}", "defined 1"},
        {"fun:_ZN4tide4Pool5dra*", "a.h", POOL "auto drain() const -> int {} }; }", "defined 2"},
        {"fun:_ZN4tide4PoolD1Ev", "a.h", POOL "}; }", "defined 1"},
        {"fun:_ZN4tide4PoolaSERKS0_", "a.h", POOL "}; }", "defined 1"},
        {"fun:_ZZN4tide4Pool5drainEvENKUlvE_clEv", "a.h", POOL "void drain() {} }; }", "defined 2"},
        {"fun:_ZThn8_N4tide4Pool5drainEv", "a.h", POOL "void drain() {} }; }", "defined 2"},
        {"fun:_ZN12_GLOBAL__N_15drainEv", "a.cc", "namespace { void drain() {} }", "defined 1"},
        {"fun:_ZN4tide2v15drainEv", "a.cc", "TIDE_BEGIN_NAMESPACE\nvoid drain() {}", "defined 2"},
        {"fun:*tide*Pool*drain*", "a.h", POOL "void drain() {} }; }", "defined 2"},
        {"fun:_ZN*Pool*drainEv", "a.h", POOL "void drain() {} }; }", "defined 2"},
        {"fun:_ZN15Pool_Drain_Test8TestBodyEv", "a.cc", "TEST(Pool, Drain) {}", "used 1"},
        {"leak:void tide::Pool::drain<int>(int)", "a.h", POOL "void drain() {} }; }", "defined 2"},
        {"leak:(anonymous namespace)::drain", "a.cc", "namespace { void drain() {} }", "defined 1"},
        {"leak:tide::", "a.cc", "namespace tide::sea { }\nnamespace tide { }", "defined 2"},
        {"leak:tide::Pool::operator()", "a.h", POOL "}; }", "defined 1"},
        {"leak:tide::Pool::drain", "a.h",
         POOL "}; struct Lake { void drain() {} }; void f() { x.drain(); } }",
         "gone near tide::Lake::drain"},
        {"leak:tide::Pool::drain", "a.h",
         POOL "}; \n#define OPEN {\nstruct Lake { CLOSE void drain(); }", "used 4"},
        {"leak:tide::Pool::drain", "a.h", "namespace other { struct Pool { void drain(); }; }",
         "absent"},
        {"leak:tide::Pool::drain", "a.cc", "void f(tide::Pool *p) { p->drain(); }", "used 1"},
        {"leak:tide::Pool::drains", "a.h", POOL "void drain() {} }; }",
         "gone near tide::Pool::drain"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

#define MESH \
    "MODULE Mesh\nCONTAINS\n! old_one\nSUBROUTINE Refine_Cells() BIND(C, name=\"meshRefine\")\n"

TEST(other_languages_have_their_spellings)
{
    static const Row rows[] = {
        {"fun:__mesh_MOD_refine_cells", "a.F90", MESH, "defined 4"},
        {"leak:mesh_mp_refine_cells_", "a.f90", MESH, "defined 4"},
        {"fun:_QMmeshPrefine_cells", "a.f90", MESH, "defined 4"},
        {"fun:meshRefine", "a.f90", MESH, "used 4"},
        {"fun:__mesh_MOD_old_one", "a.f90", MESH, "gone"},
        {"fun:dsolve_", "a.f", "C     CALL DSOLVE\n      SUBROUTINE DSOLVE(A)\n", "defined 2"},
        {"fun:dsolve_all_", "a.f", "      SUBROUTINE DSOL\r\n     &VE_ALL(A)\n", "defined 1"},
        {"fun:dsolve_", "a.f", "      SUBROUTINE\nC     NEXT\n     1DSOLVE(A)\n", "used 3"},
        {"fun:ab_cd", "a.S", "# ab_cd\n/* ab_cd */\n#ifdef A\nab_cd:\n#endif",
         "defined 4 #ifdef A"},
        {"fun:ab_cd", "a.S", "ENTRY(ab_cd)", "defined 1"},
        {"fun:_ZN4kite4wing3fly17h0123456789abcdefE", "wing.rs",
         "fn a<'x>(s: &'x str) { r#\"\"{\"#; }\n#[cfg(unix)]\npub(crate) fn fly<T>() {}",
         "defined 3 #[cfg(unix)]"},
        {"leak:<kite::Wing as core::ops::Drop>::drop", "a.rs",
         "impl Drop for Wing { fn drop(&mut self) {} }", "defined 1"},
        {"fun:__pyx_pf_4kite_4Wing_2fly_high", "a.pyx",
         "'''def fly_high()'''\ndef fly_high(self): pass", "defined 2"},
        {"fun:-[Wing fly:at:]", "a.m", "@implementation Wing\n- (void)fly:(int)a at:(int)b {}",
         "used 2"},
        {"fun:ab_cd", "a.y", "%{\nint ab_cd() {}\n%}\n%%\na: '{' { b(); } ;", "defined 2"},
        {"src:ring_*.c", "src/ring_buffer.c", "", "defined 0"},
        {"leak:/build/x/src/ring.c", "src/ring.c.in", "", "defined 0"},
        {"leak:old/ring.c", "src/ring.c", "", "unknown"},
        {"leak:third_party/", "third_party/a.c", "", "defined 0"},
        {"src:kelp_frond_old.c", "a.c", KELP, "gone"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

TEST(macros_and_generators_may_make_a_name)
{
    static const Row rows[] = {
        {"fun:kelp_frond_grow", "a.c", KELP "#define F(n) void kelp_frond_ ## n()",
         "gone made near kelp_frond_a"},
        {"fun:reef_coral_get_type", "a.h", "#define T(t) \\\n int t##_get_type()", "unknown made"},
        {"fun:reef_coral_free", "a.h", "#define T(t) int t##_free()", "absent"},
        {"fun:reef_add", "a.h", "#define T(t) int reef_##t()", "absent made"},
        {"fun:reef_add_all", "a.h", "#define T(t) int reef_##t()", "absent"},
        {"fun:reef_add_all", "a.h", "#define T(t, u) int reef_##t##_##u()", "absent made"},
        {"fun:reef_add_all_now", "a.h", "#define T(t, u) int reef_##t##_##u()", "absent"},
        {"fun:reef_op_add", "gen.sed", "s/.*/void reef_&_add(void)/", "unknown made"},
        {"fun:reef_grow_1_svc", "a.x", "version V { int REEF_GROW(int) = 1; }", "unknown made"},
        {"fun:reef_grow_1_svc", "a.x", "/* REEF_GROW(int) went */", "absent"},
        {"fun:reef_coral_setup", "a.c", "DEP_TYPE(Coral,\n  reef_coral)", "absent made"},
        {"fun:reef_setup", "a.c", "DEP_TYPE(reef)", "absent made"},
        {"fun:dep_list_polyps_add", "a.c", "DEP_LIST(polyps)", "absent made"},
        {"fun:reef_polyps_add", "a.c", "DEP_LIST(polyps)", "absent"},
        {"fun:reef_coral_setup", "a.c", "void f() {\nCHECK(reef_coral);\n}", "absent"},
        {"fun:reefhash_insert", "a.c", "#define PREFIX reefhash\n", "absent made"},
        {"fun:reef_op_add", "gen.py", "print(f'void reef_op_{name}(void)')", "unknown made"},
        {"fun:reef_add_all", "gen.sh", "echo \"void reef_${name}(void)\"", "unknown made"},
        {"fun:reef_add_all", "doc.py", "print('reef_%s()' % name)", "absent"},
        {"fun:reef_op_add", "gen.py", "names = ['reef_op_add']", "unknown made"},
        {"fun:reef_op_add", "ci.sh", "# reef_op_add\necho leak:reef_op_add", "absent"},
        {"fun:reef_plugin_init", "a.c.in", "int @NAME@_plugin_init() {}", "unknown made"},
        {"fun:reef_sum_r8_", "gen.pl", "print \"SUBROUTINE Reef_Sum_${type}\";", "unknown made"},
        {"fun:sql_parse", "a.y", "%define api.prefix {sql_}\n", "unknown made"},
        {"fun:xdp_trash_call_empty", "a.xml", "<node><interface name=\"org.x.Trash\">",
         "unknown made"},
        {"leak:pb::Order::Clear", "a.proto", "message Order {}", "unknown made"},
        {"leak:tide::Pool::qt_metacall", "a.h", POOL "Q_OBJECT }; }", "unknown made"},
        {"leak:tide::Pool::clone", "a.h", "#define CLONES Base *clone();", "unknown made"},
        {"src:parser.tab.c", "parser.y", "", "unknown made"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

TEST(generators_may_be_written_in_any_language)
{
    static const Row rows[] = {
        {"fun:__reef_MOD_reef_read_kind_4", "gen.F90", "WRITE(9,*) 'SUBROUTINE reef_read_kind_'//k",
         "unknown made"},
        {"fun:reef_op_add", "gen.c", "int main() { printf(\"void reef_op_%s(void)\", n); }",
         "unknown made"},
        {"fun:reef_op_add", "gen.cc", "int main() { out << \"char *reef_op_\" << n; }",
         "absent made"},
        {"fun:reef_tls_open", "gen.pl", "for (@a) { print \"void reef_${_}_open()\" }",
         "unknown made"},
        {"fun:reef_tls_open", "gen.lua", "print('void reef_'..p..'_open()')", "unknown made"},
        {"fun:reef_tls_open", "gen.ts", "write(`void reef_${p}_open()`)", "unknown made"},
        {"fun:reef_tls_open", "a.rs", "paste! { fn [<reef_ $p:snake _open>]() {} }",
         "unknown made"},
        {"fun:reef_tls_setup", "ops.list", "OP(reef_tls, 3)", "absent made"},
        {"fun:reef_op_add", "a.c", "int main() { printf(\"reef_op_%s() failed\", n); }", "absent"},
        {"fun:reef_op_add", "a.c", "/*\nsee reef_{op,io}_{add,sub}()\n*/", "absent"},
        {"fun:reef_op_add", "a.c", "/* a */ char *s = \"// void reef_op_%s()\";", "unknown made"},
        {"fun:reef_op_add", "HACKING", "Call reef_{op,io}_add() first", "absent"},
        {"fun:reef_op_add", "a.rs", "// was fn [<reef_ $p _add>]()", "absent"},
        {"fun:tree_float_find", "a.c", "// as NAME(tree, find)(a) did", "absent"},
        {"fun:reef_read_", "a.f90", "x = 1 ! see subroutine reef_{read,write}()", "absent"},
        {"fun:__reef_MOD_sum_real8", "a.F90", "#define N(x) SUM_/**/x", "unknown made"},
        {"fun:__reef_MOD_sum_double", "a.F90", "SUBROUTINE N(DOUBLE)(a)", "unknown made"},
        {"leak:tide::Pool::trace", "a.h", POOL "#include \"more.h\"\n}; }",
         "unknown made near tide::Pool::Pool"},
        {"leak:tide::Pool::trace", "a.yml", "Pool: [trace]", "unknown made"},
        {"leak:tide::Pool::trace", "a.yml", "level: trace", "absent"},
        {"fun:reef_blur_wide", "a.S", ".macro blur size\nreef_blur_\\size\\():\n", "absent made"},
        {"fun:reef_blur8_wide", "a.asm", "%macro BLUR 1\nreef_blur%1_wide:\n", "unknown made"},
        {"fun:reef_polyps_real_r2_", "gen.pl", "my $name = \"Polyps_$type\";", "unknown made"},
        {"fun:reef_coral_bed_polyps_new", "a.vala", "class Reef.CoralBed { int polyps() {} }",
         "unknown made"},
        {"fun:reef__coral__sway", "a.adb", "package body Reef.Coral is procedure Sway",
         "unknown made"},
        {"fun:reef_coral_wither", "a.vala", "class Reef.Coral { void sway() {} }", "absent"},
        {"fun:reef_op_add", "news/plugin", "void reef_op_add(void)\n{\n}", "unknown made"},
        {"fun:reef_op_add", "news/ticket12", "reef_op_add() is gone.", "absent"},
        {"fun:atoll_open", "Makefile.am", "\tsed 's/reef/atoll/g' $< >$@", "unknown made"},
        {"fun:atoll_open", "Makefile.am", "\tcp docs/reef/atoll/a $@", "absent"},
        {"fun:reef_trash_empty", "run.xml", "starting program trash\n<valgrindoutput>", "absent"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

TEST(a_macro_may_name_a_function)
{
    static const Row rows[] = {
        {"fun:tree_float_find", "a.c", "int NAME (tree, find) (int a) {}", "unknown made"},
        {"fun:__cprojf", "a.c", "int NAME(__cproj)(int a) {}", "absent made"},
        {"fun:reef_cproj_all", "a.c", "void f() { NAME(cproj)(1); }", "absent"},
        {"fun:blur_wide_dc_8_c", "a.c", "#define B(n) void NAME(blur_##n##_dc)(void)",
         "unknown made"},
        {"fun:_ZGVbN4v_cosf", "a.S", "ENTRY (_ZGVbN4v_cosf)", "defined 1"},
        {"fun:_ZGVdN4v_reef_sway", "a.c", "double reef_sway(double a) {}", "defined 1"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

#define SHOP "package tide.v1;\nmessage Pool { message Gate {} } enum Salinity {}"

TEST(a_schema_makes_classes_in_its_own_namespace)
{
    static const Row rows[] = {
        {"leak:tide::v1::Pool_Gate::Clear", "a.proto", SHOP, "unknown made"},
        {"leak:tide::v1::Pool::Stub::Drain", "a.proto", SHOP, "unknown made"},
        {"leak:tide::v1::Salinity_descriptor", "a.proto", SHOP, "unknown made"},
        {"leak:lake::Pool::Stub::Drain", "a.proto", SHOP, "absent"},
        {"leak:tide::v1::Lake::Drain", "a.proto", SHOP, "absent"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

#define TYPE KELP "DEP_TYPE(Stipe, kelp_frond)\n"

TEST(a_name_whose_ending_is_made_too_is_not_taken_for_gone)
{
    static const Row rows[] = {
        {"fun:kelp_frond_withering", "a.c", TYPE, "gone made"},
        {"fun:kelp_frond_withering", "a.c", TYPE "#define W(t) t##_withering", "unknown made"},
        {"fun:kelp_frond_withering", "a.c", TYPE "VERB(withering)", "unknown made"},
        {"fun:kelp_frond_withering", "a.c", KELP "#define W(t) t##_withering", "gone"},
        {"fun:kelp_frond_class_intern_init", "a.c", TYPE, "unknown made"},
        {"fun:kelp_frond_withering_avx2", "a.c", TYPE, "unknown made"},
        {"fun:kelp_frond_withering_xy", "a.c", TYPE, "unknown made"},
        {"fun:kelp_frond_withering_xyz", "a.c", TYPE, "gone made"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

#define STATICS "static int kelp_a() {} static int kelp_b() {} static int kelp_c() {}\n"

TEST(absence_counts_where_the_family_is_defined)
{
    static const Row rows[] = {
        {"fun:kelp_frond_withering", "a.c", KELP, "gone"},
        {"fun:kelp_frond_ab", "a.c", KELP, "gone near kelp_frond_a"},
        {"fun:kelp_frond_withering", "a.c", "void f() { kelp_frond_a(); kelp_frond_b(); }",
         "absent"},
        {"fun:kelp_withering", "a.c", STATICS, "gone"},
        {"fun:kelp_withering", "a.c", STATICS "void f() {\n kelp_outside();\n}", "absent"},
        {"fun:kelp_withering", "test_a.c", KELP "void f() {\n kelp_outside();\n}", "absent"},
        {"fun:kelp_root_withering", "a.c", KELP, "absent"},
        {"fun:get_withering_now", "a.c", "int get_a() {} int get_b() {} int get_c() {}", "absent"},
        {"leak:boost::asio::run", "a.cc",
         "namespace boost { void a() {} }\nvoid f() { boost::asio::post(); }", "absent"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

TEST(thresholds_of_ownership)
{
    const FamilyCounts none = {0};
    assert_false(counts_show_owner(&(FamilyCounts){.members = 2}, NULL, false));
    assert_true(counts_show_owner(&(FamilyCounts){.members = 3}, NULL, false));
    assert_false(counts_show_owner(&(FamilyCounts){9, .exported = 9}, &none, false));
    assert_true(counts_show_owner(&(FamilyCounts){10, .exported = 10}, &none, false));
    assert_true(counts_show_owner(&(FamilyCounts){5, .exported = 4, .outside = 4}, NULL, false));
    assert_false(counts_show_owner(&(FamilyCounts){5, .exported = 4, .outside = 5}, NULL, false));
    assert_true(counts_show_owner(&(FamilyCounts){5, .declared = 5}, NULL, false));
    assert_false(counts_show_owner(&(FamilyCounts){5, .declared = 6}, NULL, false));
    assert_true(counts_show_owner(NULL, &(FamilyCounts){.members = 1}, false));
    assert_false(counts_show_owner(NULL, &(FamilyCounts){.members = 2}, true));
    assert_true(counts_show_owner(NULL, &(FamilyCounts){.members = 3}, true));
    assert_false(counts_show_owner(&(FamilyCounts){50, 50}, &(FamilyCounts){.outside = 1}, false));
}

#define TEN "xxxxxxxxxx"
#define FIFTY TEN TEN TEN TEN TEN

TEST(thresholds_of_makers)
{
    static const Row rows[] = {
        {"fun:reef_coral_up", "a.c", "DEP_TYPE(reef_coral)", "unknown made"},
        {"fun:reef_coral_add", "a.c", "DEP_TYPE(reef_coral)", "absent made"},
        {"fun:reef_op_add", "gen.py", "void reef_op_{" FIFTY "123456789}(", "unknown made"},
        {"fun:reef_op_add", "gen.py", "void reef_op_{" FIFTY TEN "}(", "absent"},
    };
    check_rows(rows, G_N_ELEMENTS(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_code_is_a_witness_and_its_comments_are_none),
        cmocka_unit_test(qualified_names_are_separate_words),
        cmocka_unit_test(other_languages_have_their_spellings),
        cmocka_unit_test(macros_and_generators_may_make_a_name),
        cmocka_unit_test(generators_may_be_written_in_any_language),
        cmocka_unit_test(a_macro_may_name_a_function),
        cmocka_unit_test(a_schema_makes_classes_in_its_own_namespace),
        cmocka_unit_test(a_name_whose_ending_is_made_too_is_not_taken_for_gone),
        cmocka_unit_test(absence_counts_where_the_family_is_defined),
        cmocka_unit_test(thresholds_of_ownership),
        cmocka_unit_test(thresholds_of_makers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
