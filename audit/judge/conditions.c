/*
 * Rules that are right as written, and cannot work as this program was built. Another build may
 * use them, so none of these findings changes a verdict or offers a repair.
 */
#include "common.h"

static const char REASON_HOOK_MANGLED[] =
    "{other} never reads the rule: {name}() has a C++ name, so the runtime does not find it";
static const char REASON_HOOK_NOT_EXPORTED[] =
    "{other} never reads the rule: the program does not export {name}(), so its shared runtime "
    "cannot see it";
static const char REASON_DECLARE_HOOK[] =
    "declare it extern \"C\" in C++, with __attribute__((used, visibility(\"default\"))), and keep "
    "it global in any version script";
static const char REASON_HOOK_UNCALLED[] =
    "{other} never reads the rule: the program's runtime does not call {name}()";
static const char REASON_USE_A_FILE[] =
    "put the rules in a file, and name it with suppressions= in {name}";
static const char REASON_NO_RECOVER[] =
    "the rule does nothing in this build: the {name} checks in what it matches were compiled with "
    "-fno-sanitize-recover, and abort without looking at rules";
static const char REASON_RECOVER[] =
    "compile with -fsanitize-recover and run with halt_on_error=1, or exempt the code when "
    "compiling; keep the rule if another build recovers";
static const char REASON_MINIMAL_RUNTIME[] =
    "the rule does nothing in this build: what it matches was compiled for UBSan's minimal "
    "runtime, which reads no rules";
static const char REASON_USE_IGNORE_LIST[] = "exempt the code with -fsanitize-ignorelist; keep the "
                                             "rule if another build has the full runtime";
static const char REASON_TOP_IS_INTERCEPTOR[] =
    "the rule does nothing in this build: {object} is not instrumented by {name}, so the top frame "
    "of its accesses is always an interceptor";
static const char REASON_MATCH_ANY_FRAME[] =
    "use race: or called_from_lib:, which also match the interceptor's caller; keep the rule if "
    "another build instruments that code";
static const char REASON_NOT_INSTRUMENTED[] =
    "the rule does nothing in this build: {object} is not instrumented by {name}, which compares a "
    "rule only with the code that holds the check";
static const char REASON_NAME_CHECKED_CODE[] =
    "name the function or file that the report points at; keep the rule if another build "
    "instruments that code";
static const char REASON_NEWER_NAME[] =
    "only newer runtimes, such as clang 19's, compare rules with {name}; under gcc 12 and clang 14 "
    "the rule does nothing";
static const char REASON_RUNTIME_LACKS_NAME[] =
    "the rule does nothing in this build: the runtime in {object} is too old to compare rules with "
    "{name}";
static const char REASON_NAME_THE_PLUG_IN[] = "keep plug-ins loaded (RTLD_NODELETE, or no dlclose) "
                                              "so that their frames have names, and name those";
static const char REASON_RUNTIME_REFUSES[] =
    "the runtime in {object} does not know the type '{name}', and would refuse the whole file";
static const char REASON_FILE_FOR_EACH[] =
    "move the rule to a file that only builds with a newer runtime are given";

static Finding *condition(Result *result, Reason reason, Reason help)
{
    Finding *finding = rule_finding(result, &check_fragile, reason);
    finding_cause(finding, reason);
    finding_help(finding, help);
    return finding;
}

static void judge_hook(Result *result)
{
    HookState state = result->rule->file->hook_state;
    const Dialect *dialect = rule_dialect(result->rule);
    static const char *const problems[] = {[HOOK_MANGLED] = REASON_HOOK_MANGLED,
                                           [HOOK_NOT_EXPORTED] = REASON_HOOK_NOT_EXPORTED,
                                           [HOOK_UNCALLED] = REASON_HOOK_UNCALLED};
    if (state != HOOK_CALLED)
        condition(result, REASON(problems[state], dialect->hook, dialect->title),
                  REASON(state == HOOK_UNCALLED ? REASON_USE_A_FILE : REASON_DECLARE_HOOK,
                         dialect->options_variable));
}

/* May code that the answer does not list, such as a header's that was inlined, match as well? */
static bool may_match_elsewhere(const Result *result)
{
    const Answer *answer = frame_answer(result, 0);
    NameShape shape;
    name_shape_of_pattern(frame_pattern(rule_frame(result->rule, 0)), &shape);
    bool has_own_frame = false, is_accident = true;
    FOR_EACH (const HitGroup, group, answer->groups) {
        has_own_frame |= group->kind == HIT_RUNTIME;
        is_accident &= group->fit == FIT_INSIDE_WORD || group->fit == FIT_MID_WORD;
    }
    return has_own_frame || is_accident ||
           (shape.is_scoped && !answer_group(answer, HIT_MODULE, FIT_NAME));
}

static void judge_checks(Result *result)
{
    const BuildFacts *build = &result->facts->build;
    if (!build->has_checks_counted || (build->checks & (CHECKS_UNKNOWN | CHECKS_RECOVERING)))
        return;
    const Answer *answer = frame_answer(result, 0);
    const Object *object = scope_object(result->facts->scope, answer->objects, 0);
    bool is_top = frame_sees(result->rule, rule_frame(result->rule, 0)) & SEES_OWN_FRAMES;
    if (build->checks & CHECKS_FATAL)
        condition(result, REASON(REASON_NO_RECOVER, result->rule->type), REASON(REASON_RECOVER));
    else if (build->checks & CHECKS_MINIMAL)
        condition(result, REASON(REASON_MINIMAL_RUNTIME), REASON(REASON_USE_IGNORE_LIST));
    else if (!build->checks && build->checked_program && !may_match_elsewhere(result))
        condition(result,
                  REASON(is_top ? REASON_TOP_IS_INTERCEPTOR : REASON_NOT_INSTRUMENTED,
                         rule_dialect(result->rule)->title, .object = object),
                  REASON(is_top ? REASON_MATCH_ANY_FRAME : REASON_NAME_CHECKED_CODE));
}

static void judge_runtime(Result *result)
{
    const BuildFacts *build = &result->facts->build;
    const char *word = word_of_newer_runtimes(result->rule);
    if (!word || build->runtime_knows_it)
        return;
    /* The grammar has already said of a newer type that older runtimes refuse it. */
    if (!rule_has_newer_type(result->rule))
        condition(result,
                  build->runtime ? REASON(REASON_RUNTIME_LACKS_NAME, word, .object = build->runtime)
                                 : REASON(REASON_NEWER_NAME, word),
                  REASON(REASON_NAME_THE_PLUG_IN));
    else if (build->runtime)
        condition(result, REASON(REASON_RUNTIME_REFUSES, word, .object = build->runtime),
                  REASON(REASON_FILE_FOR_EACH))
            ->level = LEVEL_ERROR;
}

void judge_conditions(Result *result)
{
    if (result->rule->depth == 0 || rule_has_flaw(result->rule, FLAW_DEAD))
        return;
    judge_hook(result);
    judge_checks(result);
    judge_runtime(result);
}
