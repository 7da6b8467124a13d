/* The numbers that a logged report's site, rule or near miss hangs on, each from both sides. */
#include "unit.h"

#include "audit/logs.h"

#include <sys/mman.h>
#include <unistd.h>

/* Rules, replayed on a log. */
typedef struct {
    Scope *scope;
    Logs *logs;
    RuleFile *file;
    LogReplay *replay;
    const LogFacts *facts; /* of the first rule */
} Replay;

static void replay_clear(Replay *run)
{
    log_replay_free(run->replay);
    rule_file_free(run->file);
    logs_free(run->logs);
    scope_free(run->scope);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

/* `program` may be NULL. */
static Replay replay_on(const char *rules, const GString *log, char *program)
{
    int fd = memfd_create("log", 0);
    assert_int_equal(write(fd, log->str, log->len), log->len);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    static char *bins[2];
    bins[0] = program;
    Replay run = {scope_open(&(ScopeRequest){.bins = program ? bins : NULL, .jobs = 1}, NULL),
                  logs_load((char *[]){path, NULL}, warnings, NULL),
                  rule_file_parse("rules", rules, strlen(rules), (RuleReading){0})};
    close(fd);
    assert_non_null(run.scope);
    assert_non_null(run.logs);
    logs_complete(run.logs, &(LogContext){run.scope});
    run.replay = logs_replay(run.logs, run.file->rules, BATCH_AUDITED);
    run.facts = log_replay_facts(run.replay, 0);
    return run;
}

/* Each list of functions has spaces between them. */
static Replay replay_leak_rule(const char *functions, const GString *log)
{
    g_autoptr(GString) rule = g_string_new(functions);
    g_string_replace(g_string_prepend(rule, "malloc "), " ", "\nfun:", 0);
    g_string_append(g_string_prepend(rule, "{\nknown\nMemcheck:Leak\nfun:"), "\n}\n");
    return replay_on(rule->str, log, NULL);
}

static void add_stack(GString *log, const char *functions)
{
    g_auto(GStrv) names = g_strsplit(functions, " ", -1);
    for (char **name = names; *name; name++)
        g_string_append_printf(log, "==1==    %s 0x%X: %s (%s)\n", name == names ? "at" : "by",
                               0x1000 + (unsigned)(name - names), *name,
                               g_str_has_prefix(*name, "lib_") ? "in /opt/libpool.so" : "a.c:3");
    g_string_append(log, "==1== \n");
}

static G_GNUC_PRINTF(3, 4) GString *add_leak(GString *log, unsigned bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *functions = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *stack = g_strconcat("malloc ", functions, NULL);
    g_string_append_printf(
        log, "==1== %u bytes in 1 blocks are definitely lost in loss record 1 of 9\n", bytes);
    add_stack(log, stack);
    return log;
}

/* `depth` frames: malloc, and the function over and over. */
static GString *lsan_leak(const char *function, unsigned depth)
{
    GString *log = g_string_new("==7==ERROR: LeakSanitizer: detected memory leaks\n\n"
                                "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n");
    for (unsigned i = 0; i < depth; i++)
        g_string_append_printf(log, "    #%u 0x%x in %s /src/a.c:3:3\n", i, 0x2000 + i,
                               i ? function : "malloc");
    return g_string_append(log, "\nSUMMARY: LeakSanitizer: 8 byte(s) leaked in 1 allocation(s).\n");
}

static const LoggedReport *first_uncovered(const Replay *run)
{
    const GArray *shares = log_replay_uncovered(run->replay);
    assert_true(shares->len > 0);
    logs_find_patterns(run->logs, g_array_index(shares, CauseShare, 0).reports);
    return g_array_index(shares, CauseShare, 0).first;
}

static unsigned count_misses(const char *rule, const GString *log)
{
    g_auto(Replay) run = replay_leak_rule(rule, log);
    return run.facts->near_misses->len;
}

TEST(a_near_miss_changes_few_frames)
{
    static const struct {
        const char *rule, *stack;
        unsigned misses;
    } rows[] = {
        {"aa1 aa2 aa3 pool_grow", "pool_grow main", 1},
        {"aa1 aa2 aa3 aa4 pool_grow", "pool_grow main", 0},
        {"pool_grow", "aa1 aa2 aa3 aa4 pool_grow main", 1},
        {"pool_grow", "aa1 aa2 aa3 aa4 aa5 pool_grow main", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "%s", rows[i].stack);
        assert_int_equal(count_misses(rows[i].rule, log), rows[i].misses);
    }
}

TEST(a_rule_is_compared_by_its_two_rarest_words)
{
    g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "pool_grow main");
    add_stack(g_string_append(log, "==1== Invalid read of size 4\n"), "aa1 aa2 pool_grow main");
    assert_int_equal(count_misses("aa1 pool_grow", log), 1);
    assert_int_equal(count_misses("aa1 aa2 pool_grow", log), 0);
}

TEST(a_rule_keeps_some_misses_of_some_reports)
{
    g_autoptr(GString) renamed = g_string_new(NULL), alike = g_string_new(NULL);
    for (unsigned i = 0; i < 310; i++) {
        add_leak(renamed, 8, "other%u pool_grow main", i);
        add_leak(alike, 8, "other pool_grow caller%u main", i);
    }
    assert_int_equal(count_misses("gone pool_grow", renamed), 8);
    g_auto(Replay) run = replay_leak_rule("gone pool_grow", alike);
    assert_int_equal(g_array_index(run.facts->near_misses, NearMiss, 0).reports->len, 300);
}

TEST(a_renamed_frame_keeps_most_of_its_name)
{
    static const char *const rows[][2] = {
        {"leak:^pool_ajjjj$\n", "pool_akkkk"},
        {"leak:^pool_abcdefghjjjjjjjjj$\n", "pool_abcdefghkkkkkkkkk"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) log = lsan_leak(rows[i][1], 2);
        g_auto(Replay) run = replay_on(rows[i][0], log, NULL);
        assert_int_equal(run.facts->near_misses->len, i == 0);
    }
}

TEST(wrappers_are_learnt_from_the_sizes_of_blocks)
{
    static const char *const layers[] = {"a b c d", "a b c d e"};
    for (size_t n = 0; n < G_N_ELEMENTS(layers); n++) {
        g_autoptr(GString) log = g_string_new(NULL);
        for (unsigned i = 0; i < 30; i++)
            add_leak(log, 8 + i, "%s caller%u main", layers[n], i);
        g_auto(Replay) run = replay_leak_rule("gone", log);
        assert_int_equal(first_uncovered(&run)->site, n == 0 ? 5 : 1);
    }
}

TEST(a_block_is_taken_to_be_handed_through_a_few_undescribed_functions)
{
    static const char *const hands[] = {"lib_a lib_b lib_c lib_d", "lib_a lib_b lib_c lib_d lib_e"};
    for (size_t n = 0; n < G_N_ELEMENTS(hands); n++) {
        g_autoptr(GString) log = g_string_new(NULL);
        add_leak(log, 8, "%s lib_new main", hands[n]);
        g_auto(Replay) run = replay_leak_rule("gone", log);
        assert_int_equal(first_uncovered(&run)->fault, n == 0 ? ORIGIN_OWN : ORIGIN_UNKNOWN);
    }
}

TEST(a_rule_for_a_librarys_state_is_as_deep_as_few_rules_allow)
{
    static const struct {
        unsigned frames, entries;
        bool names_entry;
    } rows[] = {{8, 1, false}, {7, 8, true}, {7, 9, false}, {4, 9, false}, {3, 9, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) log = g_string_new(NULL), inner = g_string_new(NULL);
        for (unsigned frame = 1; frame < rows[i].frames; frame++)
            g_string_append(inner, "lib_a ");
        for (unsigned entry = 0; entry < rows[i].entries; entry++)
            add_leak(log, 8, "%slib_entry%u main", inner->str, entry);
        g_string_replace(log, "definitely lost", "still reachable", 0);
        g_auto(Replay) run = replay_leak_rule("gone", log);
        assert_int_equal(strstr(first_uncovered(&run)->pattern, "fun:lib_") != NULL,
                         rows[i].names_entry);
    }
}

TEST(a_few_frames_may_stand_below_main)
{
    g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "main");
    g_auto(Replay) six = replay_leak_rule("main * * * * * *", log);
    g_auto(Replay) seven = replay_leak_rule("main * * * * * * *", log);
    assert_true(six.facts->may_match_more);
    assert_false(seven.facts->may_match_more);
}

TEST(lsan_cuts_a_stack_at_its_depth)
{
    for (unsigned depth = 29; depth <= 30; depth++) {
        g_autoptr(GString) log = lsan_leak("descend", depth);
        g_auto(Replay) run = replay_on("leak:gone\n", log, NULL);
        assert_int_equal((first_uncovered(&run)->gaps & GAP_DEPTH) != 0, depth == 30);
    }
}

TEST(of_too_many_vague_reports_one_may_match)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (unsigned count = 1; count <= 1001; count++) {
        add_leak(log, 8, "tide::run%u() main", count);
        if (count < 1000)
            continue;
        g_auto(Replay) run = replay_leak_rule("_ZN5other*", log);
        assert_int_equal(run.facts->may_match_more, count == 1001);
    }
}

TEST(a_rule_of_common_functions_finds_its_reports_among_many)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (unsigned n = 0; n < 300; n++) {
        const char *path = n % 100 == 99 ? "take fill" : (n % 2 ? "take" : "fill");
        add_leak(log, 8, "%s caller%u main", path, n);
    }
    g_auto(Replay) run = replay_leak_rule("take fill", log);
    assert_int_equal(run.facts->matched->len, 3);
    assert_false(run.facts->may_match_more);
}

TEST(a_long_name_is_cut_in_a_written_rule)
{
    for (unsigned length = 2000; length <= 2001; length++) {
        g_autofree char *name = g_strnfill(length, 'a');
        g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "%s main", name);
        g_auto(Replay) run = replay_leak_rule("gone", log);
        assert_int_equal(strstr(first_uncovered(&run)->pattern, "a*\n") != NULL, length == 2001);
    }
}

static __attribute__((used)) int qzxj(void)
{
    return 4;
}

static __attribute__((used)) int vwqzk(void)
{
    return 5;
}

TEST(a_short_name_gets_no_wildcard)
{
    static const char *const rows[][2] = {{"qzxj", "fun:qzxj\n"}, {"vwqzk", "fun:vwqzk*\n"}};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "%s main", rows[i][0]);
        g_auto(Replay) run = replay_on("leak:gone\n", log, program);
        assert_true(g_str_has_suffix(first_uncovered(&run)->pattern, rows[i][1]));
    }
}

TEST(a_rule_finds_its_method_among_many)
{
    g_autoptr(GString) log = add_leak(g_string_new(NULL), 8, "tide::Pool::run(Lake) main");
    add_leak(log, 8, "tide::Pool::run(Pond) main");
    g_auto(Replay) run = replay_leak_rule("_ZN4tide4Pool3runE4Pond", log);
    assert_int_equal(run.facts->reports, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_miss_changes_few_frames),
        cmocka_unit_test(a_rule_is_compared_by_its_two_rarest_words),
        cmocka_unit_test(a_rule_keeps_some_misses_of_some_reports),
        cmocka_unit_test(a_renamed_frame_keeps_most_of_its_name),
        cmocka_unit_test(wrappers_are_learnt_from_the_sizes_of_blocks),
        cmocka_unit_test(a_block_is_taken_to_be_handed_through_a_few_undescribed_functions),
        cmocka_unit_test(a_rule_for_a_librarys_state_is_as_deep_as_few_rules_allow),
        cmocka_unit_test(a_few_frames_may_stand_below_main),
        cmocka_unit_test(lsan_cuts_a_stack_at_its_depth),
        cmocka_unit_test(of_too_many_vague_reports_one_may_match),
        cmocka_unit_test(a_rule_of_common_functions_finds_its_reports_among_many),
        cmocka_unit_test(a_long_name_is_cut_in_a_written_rule),
        cmocka_unit_test(a_short_name_gets_no_wildcard),
        cmocka_unit_test(a_rule_finds_its_method_among_many)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
