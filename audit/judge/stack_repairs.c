#include "stack_repairs.h"

#include "same_fault.h"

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
static const char REASON_SEVERAL_PATHS[] =
    "more than one path leads there, and a repair along the wrong one would hide another report";
static const char REASON_SEVERAL_CALLS[] = "the repair would cover more than one call, and the "
                                           "rule may have been written for only one of them";
static const char REASON_OTHER_FUNCTION[] =
    "the rule may be meant for a call of another function of the same kind";
static const char REASON_OTHER_CALL[] =
    "that function is still called, so the rule without it would be for another call";
static const char REASON_WILDCARD_TOO_WIDE[] =
    "the '...' would also cover what the C and C++ libraries do for the same caller";
static const char REASON_CALLER_JUMPS[] =
    "it now ends in a jump to the frame above, so the report may still come without it";
static const char REASON_NAMELESS_ON_PATH[] =
    "the path leads through code in {name} that has no name";
static const char REASON_OTHER_SITE[] = "the report would begin in another function, so it may be "
                                        "another fault: {name} may do more than return the block";
static const char REASON_STACK_IS_NOW[] = "the calls are now {chain}";
static const char REASON_FRAME_IS_GONE[] = "{name} has no frame in this build";
static const char REASON_CUT_BY_POINTER[] =
    "the binaries do not tell the real stack: {name} calls or jumps through a pointer";
static const char REASON_CUT_BY_CALLBACK[] =
    "the binaries do not tell the real stack: {name} passes on a function that may be called back";
static const char REASON_CUT_BY_IMPORT[] =
    "the binaries do not tell the real stack: none of them defines {name}";
static const char REASON_CUT_BY_UNREAD[] =
    "the binaries do not tell the real stack: not all calls of {name} can be read";
static const char REASON_CUT_BY_SYSTEM[] =
    "the binaries do not tell the real stack: it may lead through the C or C++ library";
static const char REASON_CUT_BY_SIZE[] =
    "the binaries do not tell the real stack: there are too many paths to follow";

static Reason reason_of_doubt(PathDoubt doubt, const char *at)
{
    static const char *const reasons[] = {
        [PATH_SEVERAL] = REASON_SEVERAL_PATHS,         [PATH_SEVERAL_CALLS] = REASON_SEVERAL_CALLS,
        [PATH_OTHER_FUNCTION] = REASON_OTHER_FUNCTION, [PATH_OTHER_CALL] = REASON_OTHER_CALL,
        [PATH_WILDCARD] = REASON_WILDCARD_TOO_WIDE,    [PATH_NAMELESS] = REASON_NAMELESS_ON_PATH,
        [PATH_CALLER_JUMPS] = REASON_CALLER_JUMPS,     [PATH_POINTER] = REASON_CUT_BY_POINTER,
        [PATH_CALLBACK] = REASON_CUT_BY_CALLBACK,      [PATH_UNBOUND] = REASON_CUT_BY_IMPORT,
        [PATH_UNREAD] = REASON_CUT_BY_UNREAD,          [PATH_SYSTEM] = REASON_CUT_BY_SYSTEM,
        [PATH_TOO_LARGE] = REASON_CUT_BY_SIZE,         [PATH_OTHER_SITE] = REASON_OTHER_SITE,
    };
    return REASON(reasons[doubt], at);
}

/* The repair, if there is one, is then only shown, and the rule is not removed for want of one. */
static void note_doubt(Finding *finding, const Result *result, Reason doubt)
{
    if (!doubt.sentence)
        return;
    finding->hide = HIDE_NONE;
    finding->is_mendable = true;
    finding_note(finding, doubt);
    finding_help(finding, REASON(result->facts->logs.has_log ? REASON_LOG_LACKS_PATH
                                                             : REASON_LOG_TELLS_PATH));
}

void suggest_dropping(Finding *finding, const Result *result, unsigned index)
{
    const Rule *rule = result->rule;
    const Frame *frame = rule_frame(rule, index);
    const FrameLink *link = frame_link(result, index);
    finding_suggest_rule(finding, rule, frame_start(rule->file, frame), frame_end(rule, frame), "",
                         HIDE_SAME_SITE);
    reason_store(&finding->summary, REASON(REASON_FRAME_IS_GONE, frame->pattern));
    finding_help(finding, REASON(REASON_DROP_FRAME));
    if (link->bridge_doubt != PATH_SURE)
        finding_note(finding, REASON(REASON_COULD_DROP, frame->pattern));
    Reason doubt = reason_of_doubt(link->bridge_doubt, link->bridge_doubt_at);
    if (!doubt.sentence && !link->is_jumped_through)
        doubt = doubt_of_call(result, (CallChange){CALL_LED_PAST, index + 1, frame[-1].pattern});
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

static void suggest_frames(Finding *finding, const Rule *rule, const Frame *frame, const Path *path)
{
    g_autofree char *indent = frame_indent(rule->file, frame);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (char **name = path->frames; *name; name++)
        g_string_append_printf(lines, "%s%s%s\n", indent,
                               g_str_equal(*name, "...") ? "" : "fun:", *name);
    size_t start = frame_start(rule->file, frame);
    finding_suggest_rule(
        finding, rule, path->replaces_top ? frame_start(rule->file, frame - 1) : start,
        path->replaces_caller ? frame_end(rule, frame) : start, lines->str, HIDE_SAME_SITE);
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
    if (is_worth_showing(path, path->frames)) {
        note_path(finding, path->doubt == PATH_SURE ? REASON_THE_PATH : REASON_ONE_PATH, result,
                  index, path->frames);
        if (path->replaces_caller)
            finding_note(finding, REASON(REASON_PATH_JUMPS));
        /* Of two paths neither is suggested: the shorter is no likelier. */
        if (is_worth_showing(path, path->other_frames))
            note_path(finding, REASON_ANOTHER_PATH, result, index, path->other_frames);
        else if (!path->other_frames)
            suggest_frames(finding, result->rule, rule_frame(result->rule, index), path);
    }
    Reason doubt = reason_of_doubt(path->doubt, path->doubt_at);
    if (!doubt.sentence && path->frames && index > 0)
        doubt = doubt_of_call(result,
                              (CallChange){path->replaces_top ? CALL_REPLACED : CALL_LED_THROUGH,
                                           index, path->frames[0]});
    note_doubt(finding, result, doubt);
}
