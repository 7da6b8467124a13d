/* --elsewhere and --retired: the user's word on the rules of a subject that cannot match here. */
#include "questions.h"

#include <string.h>

static const char REASON_ELSEWHERE[] =
    "the rule cannot match here, and is kept by 'elsewhere = {name}'";
static const char REASON_RETIRED[] = "'{pattern}' is retired by 'retired = {name}'";

const char *reply_id(ReplyKind kind)
{
    return (kind == REPLY_ELSEWHERE ? &check_elsewhere : &check_retired)->id;
}

static bool fits(const Reply *reply, const char *text)
{
    return pattern_matches((Pattern){PATTERN_GLOB, reply->glob}, text, NULL);
}

static bool fits_subject(const Reply *reply, const char *subject)
{
    g_autofree char *glob = subject_key(reply->glob), *key = subject_key(subject);
    /* lib* is for libraries, and not for all subjects. */
    return fits(reply, subject) ||
           (g_ascii_isalnum(*glob) && pattern_matches((Pattern){PATTERN_GLOB, glob}, key, NULL));
}

/* As it is written, without its anchors, as a file's name alone, and as a demangled name. */
static bool fits_pattern(const Reply *reply, const Frame *frame)
{
    const char *start = frame->pattern + strspn(frame->pattern, "^*");
    g_autofree char *bare = g_strndup(start, strlen(start) - g_str_has_suffix(start, "$"));
    NameShape shape;
    name_shape_of_symbol(bare, &shape);
    return fits(reply, frame->pattern) || fits(reply, bare) || fits(reply, path_base(bare)) ||
           (name_is_mangled(bare) && fits(reply, shape.stem));
}

static bool answers(const Reply *reply, const Question *question)
{
    if (fits_pattern(reply, question->frame) ||
        (question->function && fits(reply, question->function)))
        return true;
    return question_takes(question->kind, reply->kind) &&
           (fits_subject(reply, question->subject) || fits_subject(reply, question->library) ||
            (question->object && fits(reply, question->object->name)));
}

bool reply_retires_library(const Reply *reply, const char *name)
{
    return reply->kind == REPLY_RETIRED &&
           (fits(reply, name) || fits_subject(reply, subject_of_file(name).name));
}

/* Where both kinds answer a question, the rule is kept. */
static const Reply *reply_to(const Result *result, const Question *question)
{
    const Reply *found = NULL;
    FOR_EACH (const Reply, reply, result->policy->replies)
        if ((!found || reply->kind < found->kind) && answers(reply, question))
            found = reply;
    return found;
}

static void keep_for_elsewhere(Result *result, const Reply *reply)
{
    Finding *finding = overrule(result, &check_elsewhere, REASON(REASON_ELSEWHERE, reply->glob));
    if (!finding)
        return;
    finding_cause(finding, finding->reason);
    take_over_repairs(finding, result->overruled);
    result->reply = reply;
}

static void retire(Result *result, const Reply *reply, const Frame *frame)
{
    unsigned index = frame_index(result, frame);
    /* What could not be read may hold the name, and the rule may then match here. */
    if (result->verdict < VERDICT_DORMANT || frame_facts(result, index)->gap)
        return;
    Finding *finding =
        frame_finding(result, &check_retired, index, REASON(REASON_RETIRED, reply->glob));
    finding_cause(finding, REASON(REASON_AS_GIVEN, reply->glob));
    finding->drop = DROP_RETIRED;
    finding->is_settled = true;
    result->reply = reply;
}

/* A rule needs all its frames, so the first question that has a reply settles it. */
static void judge(Result *result)
{
    /* A repair is judged by what is here. */
    if (!result->policy->replies || result->facts->is_proposed)
        return;
    g_autoptr(GArray) questions = questions_of_frames(result);
    FOR_EACH (const Question, question, questions) {
        const Reply *reply = reply_to(result, question);
        if (!reply)
            continue;
        /* No library on another machine brings back a name of the project's own. */
        if (reply->kind == REPLY_RETIRED)
            retire(result, reply, question->frame);
        else if (question->kind == QUESTION_OWN_NAME ||
                 g_array_index(questions, Question, 0).kind != QUESTION_OWN_NAME)
            keep_for_elsewhere(result, reply);
        return;
    }
}

static bool fits_any_question(const Reply *reply, const char *library)
{
    for (QuestionKind kind = 0; kind < QUESTION_KINDS; kind++) {
        g_autofree char *subject = question_subject(kind, library);
        if (question_takes(kind, reply->kind) && fits_subject(reply, subject))
            return true;
    }
    return false;
}

/* On the machine that has the library, the rule is live, and the reply is still of use. */
static bool concerns_frame(const Reply *reply, const Result *result, unsigned index)
{
    g_auto(Question) question = question_by_pattern(result, index);
    if (answers(reply, &question))
        return true;
    const Object *holder = result->facts->frames[index].owner.object;
    RuleSubject subject = subject_of_file(holder ? holder->name : question.library);
    g_autofree char *heading = subject_of_comment(result->rule);
    return fits_any_question(reply, subject.name) || fits_any_question(reply, question.library) ||
           (heading && fits_any_question(reply, heading));
}

bool reply_concerns(const Reply *reply, const Result *result)
{
    if (result->reply && result->reply->kind == reply->kind &&
        strcmp(result->reply->glob, reply->glob) == 0)
        return true;
    if (reply->kind == REPLY_RETIRED && result->verdict == VERDICT_LIVE)
        return false;
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const Answer *answer = frame_answer(result, i);
        if (answer && (reply->kind == REPLY_ELSEWHERE || answer->count == 0) &&
            concerns_frame(reply, result, i))
            return true;
    }
    return false;
}

const Check check_elsewhere = {
    .id = "elsewhere",
    .level = LEVEL_NOTE,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES,
    .summary = "The rule cannot match here, and --elsewhere says that it is for other machines.",
    .example = "leak:Kokkos::",
    .why = "Only the user knows what the project's other machines have. This note stands in for "
           "the findings that say why the rule cannot match here.",
    .mend = "Keep the rule. Once no machine needs it, turn the answer into --retired.",
    .overrule = judge,
};

const Check check_retired = {
    .id = "retired",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_STALE,
    .needs = INPUT_BINARIES,
    .summary = "The rule cannot match here, and --retired says that no supported build needs it.",
    .example = "leak:orte_init",
    .why =
        "It is for a library or a release that the project has left behind. A log that shows a use "
        "of the rule, a --with report that needs it, or sources that have its names still keep it.",
    .mend = "--fix --unsafe-fixes removes the rule, or puts its repair in its place. Then delete "
            "the answer.",
};
