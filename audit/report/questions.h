/* The end of a report: what failed the run, and the questions. The caller frees each text. */
#pragma once

#include "wording.h"

/* The step of most questions, which the text gives once for all. */
#define ADD_IT "add it with --libs or --bin"

/* "6 rules are for Dyninst, which is not here" */
char *question_sentence(const AskedQuestion *asked);

/* Of these Results: "a.supp:8, 9, b.supp:3, ..." */
char *places_listed(const GPtrArray *results);

/* What its rules name, in a few words; NULL if that is only the subject again. */
char *question_names(const AskedQuestion *asked);

/* What was found of one of them, where the sentence does not say it all; else NULL. */
const Finding *question_quotes(const AskedQuestion *asked);

/* That finding's message, or the rule's own name or comment if the subject is a guess; or NULL. */
char *question_evidence(const AskedQuestion *asked);

/* What would settle it, apart from an answer. */
char *question_step(const AskedQuestion *asked);

/* The shell's line that the step speaks of; may be NULL. */
char *question_command(const AskedQuestion *asked);

/* The line of configuration that answers it so; NULL if it takes no such answer. */
char *question_answer(const Question *question, ReplyKind reply);

/* What that line says and does. The text is static. */
const char *answer_meaning(const AskedQuestion *asked, ReplyKind reply);

/* char *: a line for each check whose findings fail the run, the gravest first. */
GPtrArray *list_failures(const Report *report, FailOn fail_on);
