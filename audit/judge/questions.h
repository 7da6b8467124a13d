/* The questions that a rule raises (questions.c), and the user's replies to them (replies.c). */
#pragma once

#include "common.h"

/* What the frame would be about, were it missing. Its kind is QUESTION_ABSENT. */
Question question_by_pattern(const Result *result, unsigned index);

/* Question: one for each frame that keeps the rule from matching here, in the order of asking. */
GArray *questions_of_frames(const Result *result);

/* The subject of a question of that kind about `library`. The caller frees. */
char *question_subject(QuestionKind kind, const char *library);
