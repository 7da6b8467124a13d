/* What the judge makes of the call graph's facts. */
#include "judge_kit.h"

#define RULE(kind, frames) "{\nr\nMemcheck:" kind "\n" frames "\n}\n"
#define LEAK(frames) RULE("Leak", frames)
#define PAIR LEAK("fun:malloc\nfun:wgt_pool_open")
#define TRIPLE LEAK("fun:malloc\nfun:wgt_pool_get\nfun:wgt_pool_open")
#define FRAMES(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

typedef struct {
    const char *rule;
    FrameLink links[3];
    const char *outcome;
    const char *repaired; /* may be NULL */
    bool has_false_top, may_be_interrupted, is_complete, has_sources;
} Row;

static void hold(const Row *rows, size_t count)
{
    for (const Row *row = rows; row < rows + count; row++) {
        g_autoptr(Sketch) sketch = sketch_new(row->rule);
        memcpy(sketch->links, row->links, sizeof row->links);
        sketch->links[0].hands_on = sketch->resolved[0].is_known;
        sketch->frames[1].call = row->has_sources ? &(SourceCall){.is_defined = true} : NULL;
        sketch->rule_links.has_false_top = row->has_false_top;
        sketch->rule_links.may_be_interrupted = row->may_be_interrupted;
        sketch->policy.complete = row->is_complete;
        sketch->scope.request.bins = FRAMES("app");
        assert_string_equal(sketch_outcome(sketch), row->outcome);
        const GString *repaired = sketch->result->repaired;
        assert_string_equal(repaired ? strstr(repaired->str, "Memcheck") : "",
                            row->repaired ? strstr(row->repaired, "Memcheck") : "");
        /* An impossible stack is a fact of one build, so the old rule stays unless the new covers
         * it. */
        if (repaired)
            assert_int_equal(sketch->result->change,
                             rule_covers(sketch->repaired->facts.rule, sketch->facts.rule)
                                 ? CHANGE_REPLACE
                                 : CHANGE_ADD);
    }
}

#define CANNOT .link = LINK_CANNOT
#define REPAIR "stale repair impossible-stack"
#define REMOVE "stale remove impossible-stack"
#define REVIEW "stale review impossible-stack"

TEST(the_only_path_is_applied)
{
    const Row rows[] = {
        {PAIR, {[1] = {.link = LINK_CAN}}, "live keep"},
        {PAIR, {[1] = {.link = LINK_UNSURE}}, "live keep"},
        {PAIR, {[1] = {CANNOT}}, REVIEW},
        {PAIR, {[1] = {CANNOT}}, REMOVE, .is_complete = true},
        {PAIR, {[1] = {CANNOT, .path = {FRAMES("wgt_pool_get")}}}, REPAIR, TRIPLE},
        {PAIR,
         {[1] = {CANNOT, .path = {FRAMES("wgt_pool_get", "...")}}},
         REPAIR,
         LEAK("fun:malloc\nfun:wgt_pool_get\n...\nfun:wgt_pool_open")},
        {PAIR,
         {[1] = {CANNOT, .path = {FRAMES("wgt_pool_get"), .replaces_caller = true}}},
         REPAIR,
         LEAK("fun:malloc\nfun:wgt_pool_get")},
        {PAIR,
         {[1] = {CANNOT, .path = {FRAMES("calloc"), .replaces_top = true}}},
         REPAIR,
         LEAK("fun:calloc\nfun:wgt_pool_open"),
         .has_sources = true},
        {PAIR, {[1] = {CANNOT, .path = {FRAMES("calloc"), .replaces_top = true}}}, REVIEW},
        {PAIR, {[1] = {CANNOT, .path = {FRAMES("a"), FRAMES("b"), .doubt = PATH_SEVERAL}}}, REVIEW},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(every_doubt_forbids_both_repair_and_removal)
{
    for (PathDoubt doubt = PATH_SEVERAL; doubt <= PATH_TOO_LARGE; doubt++) {
        const Row rows[] = {
            {PAIR, {[1] = {CANNOT, .path = {.doubt = doubt}}}, REVIEW, .is_complete = true},
            {PAIR, {[1] = {CANNOT, .path = {FRAMES("wgt_pool_get"), .doubt = doubt}}}, REVIEW},
            {TRIPLE, {[1] = {CANNOT, .is_bridged = true, .bridge_doubt = doubt}}, REVIEW},
        };
        hold(rows, G_N_ELEMENTS(rows));
    }
}

TEST(a_frame_is_dropped_unless_a_path_keeps_it)
{
    const Row rows[] = {
        {TRIPLE, {[1] = {CANNOT, .is_bridged = true}}, REPAIR, PAIR},
        {TRIPLE, {[1] = {.is_bridged = true}, [2] = {CANNOT}}, REPAIR, PAIR},
        {TRIPLE,
         {[1] = {CANNOT, .path = {.doubt = PATH_POINTER}, .is_bridged = true}},
         REPAIR,
         PAIR},
        {TRIPLE,
         {[1] = {CANNOT, .path = {FRAMES("wgt_raw")}, .is_bridged = true}},
         REPAIR,
         LEAK("fun:malloc\nfun:wgt_raw\nfun:wgt_pool_get\nfun:wgt_pool_open")},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(below_the_site_only_a_clone_may_come)
{
    const Row rows[] = {
        {TRIPLE, {[2] = {CANNOT, .path = {FRAMES("wgt_pool_reopen")}}}, REVIEW},
        {TRIPLE, {[2] = {CANNOT, .path = {FRAMES("...")}}}, REVIEW},
        {TRIPLE,
         {[2] = {CANNOT, .path = {FRAMES("wgt_pool_open.part.*")}}},
         REPAIR,
         LEAK("fun:malloc\nfun:wgt_pool_get\nfun:wgt_pool_open.part.*\nfun:wgt_pool_open")},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(a_false_top_gets_the_frames_above_it)
{
    const Row rows[] = {
        {LEAK("fun:wgt_pool_open"), {{.path = {FRAMES("malloc")}}}, REPAIR, PAIR, true},
        {RULE("Free", "fun:wgt_pool_shut"),
         {{.path = {FRAMES("free")}}},
         REPAIR,
         RULE("Free", "fun:free\nfun:wgt_pool_shut"),
         true},
        {RULE("Overlap", "fun:wgt_pool_move"), {{0}}, REVIEW, NULL, true},
        {LEAK("fun:wgt_pool_open"), {{.path = {.doubt = PATH_POINTER}}}, REVIEW, NULL, true},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(a_function_without_calls_is_dead_only_where_nothing_can_interrupt_it)
{
    const Row rows[] = {
        {"leak:wgt_pool_sum", {{.makes_no_call = true}}, REMOVE, .is_complete = true},
        {"leak:wgt_pool_sum",
         {{.makes_no_call = true, .ends_in_jump = true}},
         REVIEW,
         .is_complete = true},
        {"leak:wgt_pool_sum", {{.makes_no_call = true}}, "live keep fragile"},
        {"leak:wgt_pool_sum",
         {{.makes_no_call = true}},
         "live keep fragile",
         .may_be_interrupted = true,
         .is_complete = true},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(an_inlined_frame_between_is_fragile)
{
    const Row rows[] = {
        {PAIR,
         {[1] = {.link = LINK_CAN, .inlined_between = "take", .path = {FRAMES("...")}}},
         "live repair fragile",
         LEAK("fun:malloc\n...\nfun:wgt_pool_open")},
        {PAIR,
         {[1] = {.link = LINK_CAN,
                 .inlined_between = "",
                 .path = {FRAMES("..."), .doubt = PATH_WILDCARD}}},
         "live keep fragile"},
    };
    hold(rows, G_N_ELEMENTS(rows));
}

TEST(a_name_that_others_may_have_proves_nothing)
{
    static const struct {
        const char *rule;
        unsigned common; /* the frame that is a static function */
        bool rules_out_pointers;
        const char *outcome;
    } rows[] = {
        {RULE("Cond", "fun:wgt_pool_get\nfun:init"), 1, false, "live keep"},
        {RULE("Cond", "fun:init\nfun:wgt_pool_open"), 0, false, REVIEW},
        {RULE("Cond", "fun:init\nfun:wgt_pool_open"), 0, true, "live keep"},
        {RULE("Cond", "fun:wgt_pool_get\nobj:*/libpool.so*"), 1, false, REVIEW},
        {RULE("Cond", "fun:wgt_pool_get\nobj:*/lib*.so*"), 1, false, "live keep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Sketch) sketch = sketch_new(rows[i].rule);
        sketch->lookups[rows[i].common].answer.is_exported = false;
        sketch->links[1] = (FrameLink){CANNOT, .rules_out_pointers = rows[i].rules_out_pointers};
        assert_string_equal(sketch_outcome(sketch), rows[i].outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_only_path_is_applied),
        cmocka_unit_test(every_doubt_forbids_both_repair_and_removal),
        cmocka_unit_test(a_frame_is_dropped_unless_a_path_keeps_it),
        cmocka_unit_test(below_the_site_only_a_clone_may_come),
        cmocka_unit_test(a_false_top_gets_the_frames_above_it),
        cmocka_unit_test(a_function_without_calls_is_dead_only_where_nothing_can_interrupt_it),
        cmocka_unit_test(an_inlined_frame_between_is_fragile),
        cmocka_unit_test(a_name_that_others_may_have_proves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
