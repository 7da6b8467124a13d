/* What no witness can settle, the user can: once for each subject, and not for each rule. */
#pragma once

#include "audit/findings.h"
#include "audit/owners.h"

/* What would settle a rule. Of several that one rule raises, the earliest is asked. */
typedef enum {
    QUESTION_NONE,
    QUESTION_NEEDED,      /* a needed library was not found, and may hold any name */
    QUESTION_UNREADABLE,  /* likewise a file that could not be read */
    QUESTION_OWN_NAME,    /* the project's own name looks gone */
    QUESTION_OLD_RELEASE, /* of a library that is here */
    QUESTION_OTHER_BUILD, /* of the project: it has the names, but not so */
    QUESTION_ABSENT,      /* a library that is not here */
    QUESTION_PREFIX,      /* likewise, if the first word of a name is a library's */
    QUESTION_MODULES,     /* likewise, of a suite whose core is here */
    QUESTION_NO_DEBUG,    /* the name shows only where a debug file is not installed */
    QUESTION_DEBUG,       /* or only where it is */
    QUESTION_STRAY_NAME,  /* it is not here, and tells no library */
    QUESTION_COMMENTED,   /* likewise, but it stands with others under one comment */
    QUESTION_BROAD,       /* one run without the rule would show what it hides */
    QUESTION_COVERED,     /* by another rule */
    QUESTION_BINARIES,    /* none were given */
    QUESTION_KINDS
} QuestionKind;

typedef enum {
    REPLY_ELSEWHERE,
    REPLY_RETIRED,
    REPLY_KINDS
} ReplyKind;

/* The name of its option. */
const char *reply_id(ReplyKind kind);

/* The user's answer to a question: one --elsewhere or --retired. Owns its strings. */
typedef struct {
    ReplyKind kind;
    char *glob;
    char *path; /* of the configuration; NULL for the command line */
    unsigned line;
    bool has_retired_library; /* a needed one that was not found */
    bool serves_other_files;  /* its configuration is also for rule files that are not audited */
} Reply;

/* As one rule raises it. Those with one subject_key() are one question. */
typedef struct {
    QuestionKind kind;
    char *subject;        /* which is also the glob that answers it. Owned; NULL for no question */
    char *library;        /* the RuleSubject's name, which `subject` holds. Owned; may be NULL */
    char *function;       /* as in RuleSubject, or NULL; it answers the question too. Owned */
    const Object *object; /* as in RuleSubject */
    Word release;
    const Frame *frame;     /* that raises it; may be NULL */
    const Finding *finding; /* on that frame; may be NULL */
} Question;

void question_clear(Question *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

/* Does a reply of that kind, with the subject as its glob, settle such a question? */
bool question_takes(QuestionKind kind, ReplyKind reply);

/* Does it say that no rule is for this needed library? */
bool reply_retires_library(const Reply *reply, const char *name);

/* Is it about this rule at all, whether or not it has changed anything here? */
bool reply_concerns(const Reply *reply, const Result *result);
