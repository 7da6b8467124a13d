/* The grounds on which a rule file may change. The gate (judge/gate.h) finds and weighs them. */
#pragma once

/* Why an old rule may go, or lose stacks that it matched. Facts of one build are no ground. */
typedef enum {
    DROP_NONE,
    DROP_UNUSABLE,      /* no runtime can use it as it is written */
    DROP_REPEAT,        /* another rule, in the same branch of a template, says the same */
    DROP_OWN_NAME_GONE, /* the whole sources lack it, and the binaries or the history prove it */
    DROP_COMPLETE,      /* the user says that there is no other build */
    DROP_RETIRED,       /* or that no supported build has what it names */
    DROP_NARROWED,      /* it is too broad, and the logs show what it is needed for */
} DropGround;

/* Why what a new rule takes in is the fault that the old one was written for. */
typedef enum {
    HIDE_NONE,          /* a guess, which is only shown */
    HIDE_NOTHING_NEW,   /* the rules mean what they did */
    HIDE_LAYOUT,        /* lines are only parted, or a rule closed; that may wake lost rules */
    HIDE_SLIP,          /* it is what the author meant to write */
    HIDE_RESPELLED,     /* the same function: a clone, an ABI tag, case, a next version */
    HIDE_MOVED_LIBRARY, /* another path or release under the same soname */
    HIDE_SAME_SITE,     /* the site stays, and the call that changes is in no other build */
    HIDE_RENAMED,       /* three names of the family changed alike */
    HIDE_COMMITTED,     /* history shows the rename, and the sources have the new name */
    HIDE_LOGGED,        /* a report has the rule's site or its heir, and the old stack is no more */
    HIDE_ELSEWHERE,     /* the gate of a --with report has admitted it, with that build at hand */
    HIDE_ASKED,         /* the user asks for rules for logged causes, or for narrower ones */
} HideGround;
