#include "common.h"

static const char REASON_PROGRAM_CALLS[] =
    "{object} calls {names} there, so what it leaks of their results is hidden too";
static const char REASON_COVERS_LIBRARY[] = "'{pattern}' covers all of {names}";
static const char REASON_WHOLE_LIBRARY[] = "a whole library";

/* The one frame that says where a report lies, if it names objects; else -1. */
static int library_frame(const Result *result)
{
    int found = -1;
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const FrameResolution *resolved = resolved_frame(result, i);
        const Answer *answer = frame_answer(result, i);
        if (rule_frame(result->rule, i)->is_widened)
            return -1;
        if (!answer || pattern_matches_everything(resolved->lookup->pattern) ||
            (resolved->is_known && resolved->known.role == ROLE_ENTRY))
            continue;
        if (!answer_group(answer, HIT_MODULE, FIT_NAME) ||
            (found >= 0 && frame_answer(result, found) != answer))
            return -1;
        found = (int)i;
    }
    return found;
}

static void judge(Result *result)
{
    int index = library_frame(result);
    if (index < 0 || rule_allows_one_module(result->rule))
        return;
    const HitGroup *group = answer_group(frame_answer(result, index), HIT_MODULE, FIT_NAME);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Hit, hit, group->examples)
        g_ptr_array_add(names, hit->object->name);
    Finding *finding =
        frame_finding(result, &check_whole_library, index,
                      REASON(REASON_COVERS_LIBRARY, .names = names, .count = group->count));
    finding_cause(finding, REASON(REASON_WHOLE_LIBRARY));
    const BuildFacts *build = &result->facts->build;
    if (build->caller)
        finding_note(finding, REASON(REASON_PROGRAM_CALLS, .object = build->caller,
                                     .names = build->called, .count = build->called->len));
}

const Check check_whole_library = {
    .id = "whole-library",
    .level = LEVEL_NOTE,
    .needs = INPUT_BINARIES,
    .summary = "The rule covers all of a library.",
    .example = "leak:libamd_comgr",
    .why = "That is often meant. It also hides your own misuse of the library, such as an object "
           "that it made and you never destroyed.",
    .mend = "Nothing, if it is meant. Otherwise name the library's function that is at fault. If "
            "the log of a run without it shows a fault of the program's own under it, the rule is "
            "too-broad.",
    .judge = judge,
};
