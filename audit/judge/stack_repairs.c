/* The repairs that the call graph offers. */
#include "gate.h"

static const char REASON_THE_PATH[] = "the path is {chain}";
static const char REASON_ONE_PATH[] = "one path is {chain}";
static const char REASON_ANOTHER_PATH[] = "another is {chain}";
static const char REASON_PATH_JUMPS[] =
    "its first step is a jump, which leaves no frame of {pattern}";
static const char REASON_DROP_FRAME[] = "drop the frame: those around it now call each other";
static const char REASON_COULD_DROP[] = "the frames around '{name}' now call each other";
static const char REASON_LOG_LACKS_PATH[] =
    "no logged report is like the rule; delete it if those runs reached its code";
static const char REASON_LOG_TELLS_PATH[] =
    "run Valgrind with --gen-suppressions=all and give its log with --log; if the report no longer "
    "comes, delete the rule";
static const char REASON_STACK_IS_NOW[] = "the calls are now {chain}";
static const char REASON_FRAME_IS_GONE[] = "{name} has no frame in this build";

/* The repair, if there is one, is then only shown, and the rule is not removed for want of one. */
static void note_doubt(Finding *finding, const Result *result, Reason doubt)
{
    if (!doubt.sentence)
        return;
    finding->is_mendable = true;
    finding_note(finding, doubt);
    finding_help(finding, REASON(result->facts->logs.has_log ? REASON_LOG_LACKS_PATH
                                                             : REASON_LOG_TELLS_PATH));
}

void suggest_dropping(Finding *finding, const Result *result, unsigned index)
{
    const Frame *frame = rule_frame(result->rule, index);
    Reason doubt = doubt_of_dropping(result, index);
    suggest_frames(finding, result->rule, (FrameRange){index, index + 1}, (char *[]){NULL},
                   doubt.sentence ? HIDE_NONE : HIDE_SAME_SITE);
    reason_store(&finding->summary, REASON(REASON_FRAME_IS_GONE, frame->pattern));
    finding_help(finding, REASON(REASON_DROP_FRAME));
    if (frame_link(result, index)->bridge_doubt != PATH_SURE)
        finding_note(finding, REASON(REASON_COULD_DROP, frame->pattern));
    note_doubt(finding, result, doubt);
}

static void note_path(Finding *finding, const char *sentence, const Result *result, unsigned index,
                      char **frames)
{
    const Frame *frame = rule_frame(result->rule, index);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, frame->pattern);
    for (unsigned i = g_strv_length(frames); i-- > 0;)
        g_ptr_array_add(names, frames[i]);
    if (index > 0 && !frame_link(result, index)->path.replaces_top)
        g_ptr_array_add(names, frame[-1].pattern);
    finding_note(finding, REASON(sentence, .count = names->len, .names = names));
    reason_store(&finding->summary, REASON(REASON_STACK_IS_NOW, .names = names));
}

static void suggest_frames_of(Finding *finding, const Result *result, unsigned index,
                              HideGround ground)
{
    const Path *path = &frame_link(result, index)->path;
    g_auto(GStrv) lines = g_new0(char *, g_strv_length(path->frames) + 1);
    for (unsigned i = 0; path->frames[i]; i++)
        lines[i] =
            g_strconcat(g_str_equal(path->frames[i], "...") ? "" : "fun:", path->frames[i], NULL);
    FrameRange replaced = {index - path->replaces_top, index + path->replaces_caller};
    suggest_frames(finding, result->rule, replaced, lines, ground);
}

/* A long path that is in doubt is mostly a detour, through code that logs or reports an error. */
static bool is_worth_showing(const Path *path, char **frames)
{
    enum {
        MOST_SHOWN = 3
    };
    return frames && (path->doubt == PATH_SURE || g_strv_length(frames) <= MOST_SHOWN);
}

void suggest_path(Finding *finding, const Result *result, unsigned index)
{
    const Path *path = &frame_link(result, index)->path;
    Reason doubt = doubt_of_path(result, index);
    if (is_worth_showing(path, path->frames)) {
        note_path(finding, path->doubt == PATH_SURE ? REASON_THE_PATH : REASON_ONE_PATH, result,
                  index, path->frames);
        if (path->replaces_caller)
            finding_note(finding, REASON(REASON_PATH_JUMPS));
        /* Of two paths neither is suggested: the shorter is no likelier. */
        if (is_worth_showing(path, path->other_frames))
            note_path(finding, REASON_ANOTHER_PATH, result, index, path->other_frames);
        else if (!path->other_frames)
            suggest_frames_of(finding, result, index, doubt.sentence ? HIDE_NONE : HIDE_SAME_SITE);
    }
    note_doubt(finding, result, doubt);
}
