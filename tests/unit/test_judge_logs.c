/* What logged reports mean for a rule: which near misses count, and which repairs they allow. */
#include "judge_kit.h"

#define BLOCK(frames) "{\nr\nMemcheck:Leak\n" frames "}\n"
#define OLD_FRAMES "fun:malloc\nfun:wgt_pool_fill\nfun:wgt_pool_open\n"
#define NEW_FRAMES "fun:malloc\nfun:wgt_pool_fill_up\nfun:wgt_pool_open\n"

enum {
    THEIRS,
    STRANGER, /* a third party's too, and of another cause */
    OWN,
    REPORT_COUNT
};

static const LogFrame frames[] = {
    {.function = "malloc"}, {.function = "wgt_pool_fill_up"}, {.function = "wgt_pool_open"}};
static const Cause causes[REPORT_COUNT] = {
    {&frames[1], .origin = ORIGIN_LIBRARY, .index = THEIRS},
    {&frames[2], .origin = ORIGIN_LIBRARY, .index = STRANGER},
    {&frames[2], .origin = ORIGIN_OWN, .index = OWN},
};
static const char *const patterns[REPORT_COUNT] = {"fun:malloc\nfun:wgt_pool_fill_up\n",
                                                   "fun:malloc\nfun:wgt_pool_open\n",
                                                   "fun:malloc\nfun:app_run\n"};
static LoggedReport *reports[REPORT_COUNT];
static const bool none_covered[REPORT_COUNT];

static int make_reports(void **state G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < REPORT_COUNT; i++) {
        reports[i] = g_malloc(sizeof(LoggedReport) + G_N_ELEMENTS(frames) * sizeof(LogFrame *));
        *reports[i] = (LoggedReport){TOOL_VALGRIND,
                                     VALGRIND_MEMCHECK,
                                     LEAK_DEFINITE,
                                     .type = "Leak",
                                     .cause = &causes[i],
                                     .fault = causes[i].origin,
                                     .rule_type = "Leak",
                                     .pattern = patterns[i],
                                     .count = 1,
                                     .index = i,
                                     .depth = G_N_ELEMENTS(frames),
                                     .site = 1};
        for (unsigned n = 0; n < G_N_ELEMENTS(frames); n++)
            reports[i]->frames[n] = &frames[n];
    }
    return 0;
}

static int free_reports(void **state G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < REPORT_COUNT; i++)
        g_free(reports[i]);
    return 0;
}

/* `matched` has a bit for each report that the rule matches. */
static void give_log(Sketch *sketch, unsigned matched)
{
    LogFacts *logs = &sketch->facts.logs;

    *logs = (LogFacts){.has_log = true,
                       .matched = sketch_list(sketch),
                       .causes = sketch_array(sketch, NULL, sizeof(CauseShare), 0),
                       .near_misses = sketch_array(sketch, NULL, sizeof(NearMiss), 0),
                       .is_covered = none_covered};
    for (unsigned i = 0; i < REPORT_COUNT; i++) {
        if (!(matched & (1U << i)))
            continue;
        logs->reports++;
        g_ptr_array_add(logs->matched, reports[i]);
        CauseShare share = {reports[i], sketch_list(sketch), LEAK_DEFINITE, 1};
        g_ptr_array_add(share.reports, reports[i]);
        g_array_append_val(logs->causes, share);
    }
}

static void add_miss(Sketch *sketch, NearMiss miss)
{
    miss.rule = sketch->facts.rule;
    miss.report = reports[THEIRS];
    reports[THEIRS]->site = miss.kind == MISS_ALLOCATOR ? 2 : 1;
    miss.reports = sketch_list(sketch);
    g_ptr_array_add(miss.reports, reports[THEIRS]);
    miss.in_rule = (FrameRange){1, 2};
    miss.in_report = (FrameRange){1, miss.kind == MISS_FRAME_GONE ? 1 : 2};
    miss.pattern = (char *)NEW_FRAMES;
    g_array_append_val(sketch->facts.logs.near_misses, miss);
}

static void match_theirs(Sketch *repaired)
{
    give_log(repaired, 1 << THEIRS);
}

static void match_nothing(Sketch *repaired)
{
    give_log(repaired, 0);
}

static void match_a_stranger_too(Sketch *repaired)
{
    give_log(repaired, 1 << THEIRS | 1 << STRANGER);
}

static void match_own_too(Sketch *repaired)
{
    give_log(repaired, 1 << THEIRS | 1 << OWN);
}

typedef enum {
    IDLE,
    IN_USE,
    DEAD
} State;

static Sketch *logged_rule(State state)
{
    Sketch *sketch = sketch_new(BLOCK(OLD_FRAMES));
    give_log(sketch, 0);
    sketch->facts.logs.uses = state == IN_USE;
    if (state == DEAD)
        sketch_own_gone(sketch, 1);
    return sketch;
}

TEST(a_rule_that_a_run_used_is_kept)
{
    static const struct {
        State state;
        LogFacts logs;
        const char *outcome;
    } rows[] = {
        {DEAD, {.is_listed = true}, "stale remove gone"},
        {DEAD, {.uses = 1}, "unknown keep incomplete-scope"},
        {DEAD, {.uses = 1, .are_uses_shared = true}, "unknown keep incomplete-scope"},
        {DEAD, {.reports = 1}, "unknown keep incomplete-scope"},
        {IDLE, {.is_listed = true}, "live keep unused"},
        {IDLE, {.is_listed = true, .uses = 1}, "live keep"},
        {IDLE, {.is_listed = true, .reports = 1}, "live keep"},
        {IDLE, {.is_listed = true, .may_match_more = true}, "live keep"},
        {IDLE, {0}, "live keep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(rows[i].state);
        sketch->facts.logs = rows[i].logs;
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
    }
}

#define RENAMED(...)                                   \
    {                                                  \
        MISS_RENAMED, .drops_place = true, __VA_ARGS__ \
    }

TEST(a_near_miss_is_mended_only_if_it_is_the_same_fault)
{
    static const char mended[] = "stale repair gone near-miss",
                      held[] = "stale review gone near-miss";
    static const struct {
        State state;
        NearMiss miss;
        const char *outcome;
    } rows[] = {
        {DEAD, RENAMED(.is_anchored = true), mended},
        {DEAD, RENAMED(.is_name_alike = true), held},
        {DEAD, RENAMED(), held},
        {DEAD, RENAMED(.is_anchored = true, .is_faint = true), held},
        {DEAD, RENAMED(.is_anchored = true, .is_covered = true), "stale remove gone"},
        {IDLE, RENAMED(.is_anchored = true), "live keep"},
        {DEAD, {MISS_ALLOCATOR}, mended},
        {IDLE, {MISS_TYPE}, "live review near-miss"},
        {IDLE, {MISS_ALLOCATOR}, "live review near-miss"},
        {IDLE, {MISS_ALLOCATOR, .is_faint = true}, "live keep"},
        {IN_USE, {MISS_FRAME_ADDED}, "live keep"},
        {IDLE, {MISS_SPELLING}, "live repair near-miss"},
        {IN_USE, {MISS_SPELLING}, "live review near-miss"},
        {IN_USE, {MISS_SPELLING, .is_name_alike = true}, "live repair near-miss"},
        {DEAD, {MISS_UNLOADED}, held},
        {IN_USE, {MISS_UNLOADED}, "live keep"},
        {IN_USE, {MISS_DEPTH}, "live review near-miss"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(rows[i].state);
        add_miss(sketch, rows[i].miss);
        const Result *result = sketch_judge(sketch, match_theirs);
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
        if (result->action == ACTION_REPAIR) {
            assert_int_equal(result->change, rows[i].state == DEAD ? CHANGE_REPLACE : CHANGE_ADD);
            assert_string_equal(result->repaired->str,
                                rows[i].state == DEAD
                                    ? BLOCK(NEW_FRAMES)
                                    : "{\nr (with wgt_pool_fill_up)\nMemcheck:Leak\n" NEW_FRAMES
                                      "}\n");
        }
    }
}

TEST(of_two_readings_neither_is_applied_unless_the_binaries_explain_one)
{
    static const struct {
        NearMiss second;
        const char *outcome;
    } rows[] = {
        {{MISS_FRAME_GONE}, "stale review gone near-miss near-miss"},
        {{MISS_FRAME_GONE, .drops_jump = true, .drops_place = true},
         "stale review gone near-miss near-miss"},
        {{MISS_FRAME_GONE, .drops_jump = true}, "stale repair gone near-miss"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(DEAD);
        add_miss(sketch, (NearMiss){MISS_ALLOCATOR});
        add_miss(sketch, rows[i].second);
        sketch_judge(sketch, match_theirs);
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
    }
}

TEST(a_function_is_given_up_only_if_there_is_no_second_reading)
{
    static const Calls direct = {0}, indirect = {.doubt = (char *)"a pointer"};
    static const struct {
        bool is_proved_gone, is_listed, is_contested, has_covered_rival;
        const Calls *calls;
        PathDoubt bridge;
        Action action;
    } rows[] = {
        {true, .action = ACTION_REPAIR},
        {true, .is_contested = true, .action = ACTION_REVIEW},
        {true, .has_covered_rival = true, .action = ACTION_REVIEW},
        {true, .bridge = PATH_SEVERAL_CALLS, .action = ACTION_REVIEW},
        {false, .calls = &indirect, .action = ACTION_REVIEW},
        {false, .calls = &direct, .action = ACTION_REPAIR},
        {false, .is_listed = true, .calls = &indirect, .action = ACTION_REPAIR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(IDLE);
        sketch_gone(sketch, 1)->is_described = rows[i].is_proved_gone;
        sketch->facts.logs.is_listed = rows[i].is_listed;
        sketch->links[1] =
            (FrameLink){.is_bridged = rows[i].bridge, .bridge_doubt = rows[i].bridge};
        sketch->links[2].calls = rows[i].calls;
        add_miss(sketch,
                 (NearMiss){rows[i].bridge ? MISS_FRAME_GONE : MISS_RENAMED, .drops_place = true,
                            .is_anchored = true, .is_contested = rows[i].is_contested});
        if (rows[i].has_covered_rival)
            add_miss(sketch, (NearMiss)RENAMED(.is_anchored = true, .is_covered = true));
        assert_int_equal(sketch_judge(sketch, match_theirs)->action, rows[i].action);
    }
}

TEST(a_repair_must_match_its_own_reports_and_no_others)
{
    static const struct {
        void (*replay)(Sketch *repaired);
        const char *objection;
    } rows[] = {{match_nothing, "it would not"}, {match_a_stranger_too, "it would also"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(DEAD);
        add_miss(sketch, (NearMiss){MISS_ALLOCATOR});
        const Result *result = sketch_judge(sketch, rows[i].replay);
        assert_int_equal(result->action, ACTION_REVIEW);
        assert_says(result_finding(result, &check_near_miss)->refusal.sentence, rows[i].objection);
    }
}

TEST(a_new_name_must_lead_to_one_of_the_near_misses_and_no_further)
{
    static const struct {
        void (*replay)(Sketch *repaired);
        Action action;
    } rows[] = {{match_theirs, ACTION_REPAIR},
                {match_nothing, ACTION_REVIEW},
                {match_a_stranger_too, ACTION_REVIEW}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = logged_rule(DEAD);
        char *name = (char *)"wgt_pool_fill_v2";
        Near near = {
            .kind = NEAR_RESPELT, .object = &sketch->objects[0], .symbol = name, .stem = name};
        g_array_append_val(sketch->surroundings[1].near, near);
        add_miss(sketch, (NearMiss)RENAMED());
        g_array_index(sketch->facts.logs.near_misses, NearMiss, 0).reports->pdata[0] =
            reports[STRANGER];
        add_miss(sketch, (NearMiss)RENAMED(.is_faint = true));
        assert_int_equal(sketch_judge(sketch, rows[i].replay)->action, rows[i].action);
    }
}

TEST(narrowing_covers_all_of_other_peoples_reports_and_none_of_the_programs)
{
    static const struct {
        void (*replay)(Sketch *repaired);
        unsigned hidden;
        Change change;
    } rows[] = {
        {match_theirs, 1 << THEIRS | 1 << OWN, CHANGE_REPLACE},
        {match_own_too, 1 << THEIRS | 1 << OWN, CHANGE_NONE},
        {match_theirs, 1 << THEIRS | 1 << STRANGER, CHANGE_NONE},
        {match_theirs, 1 << OWN, CHANGE_NONE},
        {match_theirs, 0, CHANGE_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(BLOCK("fun:malloc\n"));
        give_log(sketch, rows[i].hidden);
        assert_int_equal(sketch_judge(sketch, rows[i].replay)->change, rows[i].change);
    }
}

TEST(narrowing_needs_the_reports_behind_every_use)
{
    static const struct {
        uint64_t used_bytes;
        Change change;
    } rows[] = {{0, CHANGE_NONE}, {39, CHANGE_NONE}, {40, CHANGE_REPLACE}, {41, CHANGE_NONE}};
    reports[THEIRS]->bytes = 40;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(BLOCK("fun:malloc\n"));
        give_log(sketch, 1 << THEIRS);
        sketch->facts.logs.uses = 1;
        sketch->facts.logs.used_bytes = rows[i].used_bytes;
        assert_int_equal(sketch_judge(sketch, match_theirs)->change, rows[i].change);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_that_a_run_used_is_kept),
        cmocka_unit_test(a_near_miss_is_mended_only_if_it_is_the_same_fault),
        cmocka_unit_test(of_two_readings_neither_is_applied_unless_the_binaries_explain_one),
        cmocka_unit_test(a_function_is_given_up_only_if_there_is_no_second_reading),
        cmocka_unit_test(a_repair_must_match_its_own_reports_and_no_others),
        cmocka_unit_test(a_new_name_must_lead_to_one_of_the_near_misses_and_no_further),
        cmocka_unit_test(narrowing_covers_all_of_other_peoples_reports_and_none_of_the_programs),
        cmocka_unit_test(narrowing_needs_the_reports_behind_every_use),
    };
    return cmocka_run_group_tests(tests, make_reports, free_reports);
}
