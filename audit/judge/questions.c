/* Which question would settle a rule that no witness can. */
#include "questions.h"

#include <string.h>

enum {
    ELSEWHERE = 1 << REPLY_ELSEWHERE,
    RETIRED = 1 << REPLY_RETIRED,
};

/*
 * A subject stays in the configuration for good, so it must not come to stand for rules that the
 * user never meant. Those that may only want debug symbols, or another build of the project, have
 * subjects of their own, which retire nothing.
 */
static const struct {
    const char *before, *after; /* the library, in the subject */
    unsigned replies;
} kinds[QUESTION_KINDS] = {
    [QUESTION_NEEDED] = {.replies = RETIRED},
    [QUESTION_OWN_NAME] = {.replies = ELSEWHERE | RETIRED},
    [QUESTION_OLD_RELEASE] = {.replies = ELSEWHERE | RETIRED},
    [QUESTION_OTHER_BUILD] = {"other builds of ", .replies = ELSEWHERE},
    [QUESTION_ABSENT] = {.replies = ELSEWHERE | RETIRED},
    [QUESTION_PREFIX] = {.replies = ELSEWHERE | RETIRED},
    [QUESTION_MODULES] = {"other ", " modules", ELSEWHERE},
    [QUESTION_NO_DEBUG] = {.after = " without debug symbols", ELSEWHERE},
    [QUESTION_DEBUG] = {.after = " with debug symbols", ELSEWHERE},
    [QUESTION_STRAY_NAME] = {.replies = ELSEWHERE | RETIRED},
    [QUESTION_COMMENTED] = {"rules under ", .replies = ELSEWHERE},
    [QUESTION_UNREADABLE] = {"unreadable "},
    [QUESTION_BROAD] = {"broad ", " rules"},
    [QUESTION_COVERED] = {"covered rules"},
    [QUESTION_BINARIES] = {"the binaries"},
};

bool question_takes(QuestionKind kind, ReplyKind reply)
{
    return kinds[kind].replies & (1u << reply);
}

char *question_subject(QuestionKind kind, const char *library)
{
    return g_strconcat(kinds[kind].before ?: "", library, kinds[kind].after, NULL);
}

void question_clear(Question *question)
{
    g_free(question->subject);
    g_free(question->library);
    g_free(question->function);
    *question = (Question){QUESTION_NONE};
}

static Question question_new(QuestionKind kind, const char *library, const Object *object)
{
    return (Question){kind, question_subject(kind, library), g_strdup(library), .object = object};
}

/* The finding by which the frame cannot match; NULL if there is none. */
static const Finding *finding_against(const Result *result, const Frame *frame)
{
    FOR_EACH (const Finding, finding, result->findings) {
        if (finding->span.line == frame->line.line && finding->verdict >= VERDICT_DORMANT &&
            finding->check != &check_in_source && finding->check != &check_retired)
            return finding;
    }
    return NULL;
}

/* The object that has the frame's name in some form, or would; NULL if none is known to. */
static const Object *holder_of(const Result *result, unsigned index, const Finding *finding)
{
    const Answer *answer = frame_answer(result, index);
    if (answer->objects)
        return scope_object(result->facts->scope, answer->objects, 0);
    const Object *named = finding ? finding->reason.object ?: finding->cause.object : NULL;
    return named ?: result->facts->frames[index].owner.object;
}

static RuleSubject subject_of_frame(const Result *result, unsigned index, const Finding *finding)
{
    g_autofree FrameHolder *holders = g_new0(FrameHolder, result->rule->depth);
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const Calls *calls = frame_link(result, i)->calls;
        if (resolved_frame(result, i)->lookup)
            holders[i] = (FrameHolder){holder_of(result, i, i == index ? finding : NULL),
                                       calls && calls->is_indirect};
    }
    return subject_in_rule(result->facts->resolution, holders, index, result->facts->scope);
}

static QuestionKind kind_of(const Result *result, unsigned index, const Finding *finding,
                            const RuleSubject *subject)
{
    const FrameFacts *facts = &result->facts->frames[index];
    const Answer *answer = frame_answer(result, index);
    bool is_stale = finding && finding->check->verdict == VERDICT_STALE;
    if (answer->shadowed_by_debug_file)
        return QUESTION_NO_DEBUG;
    if (is_stale && (facts->owner.origin == ORIGIN_OWN || history_of_frame(result, index)->commit))
        return answer->count > 0 || source_has_it(facts->source) ? QUESTION_OTHER_BUILD
                                                                 : QUESTION_OWN_NAME;
    bool may_be_unseen =
        subject->object && !subject->object->has_symtab && answer->count == 0 && !subject->is_file;
    if (may_be_unseen || (subject->object && finding && finding->check == &check_hidden))
        return QUESTION_DEBUG;
    static const QuestionKind by_form[] = {[SUBJECT_LIBRARY] = QUESTION_ABSENT,
                                           [SUBJECT_PREFIX] = QUESTION_PREFIX,
                                           [SUBJECT_NAME] = QUESTION_STRAY_NAME,
                                           [SUBJECT_SUITE] = QUESTION_MODULES};
    return subject->object ? QUESTION_OLD_RELEASE : by_form[subject->form];
}

static Question question_on(const Rule *rule, QuestionKind kind, const RuleSubject *subject)
{
    g_autofree char *heading = kind == QUESTION_STRAY_NAME ? subject_of_comment(rule) : NULL;
    Question question = heading ? question_new(QUESTION_COMMENTED, heading, NULL)
                                : question_new(kind, subject->name, subject->object);
    question.release = subject->release;
    question.function = g_strdup(*subject->function ? subject->function
                                 : heading          ? subject->name
                                                    : NULL);
    return question;
}

Question question_by_pattern(const Result *result, unsigned index)
{
    RuleSubject subject =
        subject_of(resolved_frame(result, index)->lookup, NULL, result->facts->scope);
    subject.object = NULL;
    Question question = question_on(result->rule, QUESTION_ABSENT, &subject);
    question.frame = rule_frame(result->rule, index);
    return question;
}

/* A pinned release tells more of what the rule is for than any name does. */
static int compare_questions(const void *left, const void *right)
{
    const Question *a = left, *b = right;
    return (int)a->kind - (int)b->kind ?: (b->release.length > 0) - (a->release.length > 0);
}

GArray *questions_of_frames(const Result *result)
{
    GArray *questions = ARRAY_OF(Question, (GDestroyNotify)question_clear);
    /* Nobody's word makes a rule work that no runtime can use, or spoils one that is in use. */
    if (result->verdict == VERDICT_LIVE || result->verdict == VERDICT_INVALID ||
        result->is_needed || result_finding(result, &check_dead_pattern))
        return questions;
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const Frame *frame = rule_frame(result->rule, i);
        const Lookup *lookup = resolved_frame(result, i)->lookup;
        const Finding *finding = lookup ? finding_against(result, frame) : NULL;
        if (!finding &&
            !(lookup && lookup->surroundings && !source_has_it(frame_facts(result, i)->source)))
            continue;
        RuleSubject subject = subject_of_frame(result, i, finding);
        Question question =
            question_on(result->rule, kind_of(result, i, finding, &subject), &subject);
        question.frame = frame;
        question.finding = finding;
        g_array_append_val(questions, question);
    }
    g_array_sort(questions, compare_questions);
    return questions;
}

/* Of a rule that an unread file leaves in doubt. */
static Question question_on_gap(const Result *result, const Finding *finding)
{
    /* Such a finding may be another report's. */
    if (!finding->frame)
        return question_new(QUESTION_UNREADABLE, "files", NULL);
    const GArray *lacking = result->facts->scope->missing;
    const Object *object = frame_facts(result, frame_index(result, finding->frame))->gap;
    if (!object && !(result->policy->complete && lacking->len > 0))
        object = finding->lookup->answer.packed_device_code;
    if (object)
        return question_new(QUESTION_UNREADABLE, object->name, object);
    const MissingLibrary *library = &g_array_index(lacking, MissingLibrary, 0);
    return question_new(QUESTION_NEEDED, library->name, library->needed_by);
}

Question question_of_rule(const Result *result)
{
    const Finding *open = result->decisive;
    if (!open)
        return question_new(QUESTION_BINARIES, "", NULL);
    if (open->check == &check_unreadable)
        return question_on_gap(result, open);
    bool wants_run = !rule_dialect(result->rule)->is_compile_time && !result->facts->logs.reports;
    if (open->check == &check_too_broad && wants_run)
        return question_new(QUESTION_BROAD, rule_dialect(result->rule)->title, NULL);
    if (open->check == &check_redundant)
        return question_new(QUESTION_COVERED, "", NULL);
    g_autoptr(GArray) questions = questions_of_frames(result);
    if (questions->len == 0 || open->verdict == VERDICT_LIVE)
        return (Question){QUESTION_NONE};
    Question first = g_array_index(questions, Question, 0);
    g_array_index(questions, Question, 0) = (Question){QUESTION_NONE};
    return first;
}
