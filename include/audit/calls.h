/* What the call graph says of a rule's frames. It is a client of the resolver. */
#pragma once

#include "audit/resolve.h"

/* A frame that can stand directly above them. */
typedef struct {
    const char *name;
    const Object *object;
    bool is_shown;   /* by default: not a losing alias, nor only with --read-inline-info=no */
    bool is_inlined; /* into the caller, somewhere */
    const char *inlined_caller; /* an inlined function that makes the call; may be NULL */
} Callee;

typedef struct {
    GHashTable *callees;        /* name to Callee */
    char *doubt;                /* why there may be more; NULL if these are all */
    bool is_indirect;           /* the functions themselves make a call that cannot be followed */
    const Object *hides_callee; /* holds a callee that has no name; may be NULL */
} Calls;

/* Callee *, by name: those that are shown by default. The caller frees the array. */
GPtrArray *calls_shown(const Calls *calls);

/* Can one frame stand directly above another? */
typedef enum {
    LINK_UNSURE,
    LINK_CAN,
    LINK_CANNOT,
} Link;

/* Why a path may not be the one that a rule meant, or why there may be one where none was found. */
typedef enum {
    PATH_SURE, /* the search was whole, and found this path alone, or none */
    PATH_SEVERAL,
    PATH_SEVERAL_CALLS,  /* it would put other frames in the rule's place, at more than one call */
    PATH_OTHER_FUNCTION, /* it, or a rival, ends in another function than the rule's */
    PATH_OTHER_CALL,     /* it passes by a frame of the rule that is still called */
    PATH_WILDCARD,       /* its "..." would cover what the system's libraries do for the caller */
    PATH_CALLER_JUMPS,   /* the calling frame jumps to the one above, and so has left the stack */
    PATH_NAMELESS,       /* it leads through code that has no name */
    PATH_OTHER_SITE,     /* a frame that comes or goes would be, or was, where the report begins */

    /* The search was cut short. */
    PATH_POINTER,
    PATH_CALLBACK,
    PATH_UNBOUND, /* by a function that nothing in scope defines */
    PATH_UNREAD,  /* by code that could not be decoded */
    PATH_SYSTEM,  /* by the system's libraries, in which it might end */
    PATH_TOO_LARGE,
} PathDoubt;

/* A function on a path, and a call that it makes there. */
typedef struct {
    const char *name; /* NULL for the rule's own frame, which comes last */
    const Object *object;
    uint64_t address;
    bool is_inlined;
    bool hands_on; /* as in FrameLink: what that call returns */
} PathCall;

/* What stands between two frames that cannot be neighbours. */
typedef struct {
    char **frames;        /* innermost first: names, and "..." for inlined calls; NULL if none */
    char **other_frames;  /* of a second path; may be NULL */
    GArray *calls;        /* PathCall: each on the way, innermost first; may be NULL */
    bool replaces_top;    /* the first stands in the place of the rule's top frame */
    bool replaces_caller; /* the last is what the caller jumps to, and stands in its place */
    PathDoubt doubt;
    const char *doubt_at; /* the function or object that the doubt is about; may be NULL */
} Path;

/* Of one frame. The frame above it is the one that it would call. */
typedef struct {
    const Calls *calls;      /* what it calls; may be NULL */
    Link link;               /* to the frame above */
    bool rules_out_pointers; /* it calls through one, which cannot lead to the frame above */

    /* Of LINK_CANNOT: holds both frames and no DWARF, which may hide inlining; or NULL. */
    const Object *hides_inlining;

    /* Of LINK_CAN: a frame that Valgrind shows between the two if it reads the DWARF; else NULL. */
    const char *inlined_between;

    Path path; /* searched if the link cannot be, or has an inlined frame between */

    bool hands_on;   /* it only passes a new block to its caller. Set where a repair is at hand */
    bool is_bridged; /* without this frame, those around it would be caller and callee */
    bool is_jumped_through; /* since it is still called, and ends in a jump */
    PathDoubt bridge_doubt; /* why that call may not be the one that the rule meant */
    const char *bridge_doubt_at;

    bool makes_no_call; /* of a leak rule: nothing that it matches calls anything */
    bool ends_in_jump;  /* but some of that jumps to other code, which may */
} FrameLink;

/* Of one rule. */
typedef struct {
    const Resolution *resolution;
    FrameLink *frames; /* one for each of the rule's */

    /* No report of its kind begins in its top frame. That frame's path leads to where one does. */
    bool has_false_top;

    /* With `makes_no_call`: a signal handler or a stray pointer could still put it on a stack. */
    bool may_be_interrupted;
} RuleLinks;

typedef struct CallGraph CallGraph;

/* Owns the links, and all that they point to. */
typedef struct {
    RuleLinks *rules; /* one for each resolution, in their order */
    unsigned count;
    CallGraph *graph;
} Links;

/* `resolutions` (Resolution *) are of a resolver that has run, and must outlive the links. */
Links *links_new(Resolver *resolver, const GPtrArray *resolutions);

/* Reads the code. Until then, nothing is known of any link. */
void links_find(Links *links);
void links_free(Links *links);

/* The calls of allocators in one object that a rule covers. */
typedef struct {
    const Object *object;
    unsigned count;
    GPtrArray *examples; /* char *: "ring_grow (realloc)", sorted */
} SiteGroup;

/*
 * SiteGroup, the largest first: where the scope allocates in a way that the frame of a leak rule
 * covers. It reads the code of every object. The caller frees.
 */
GArray *find_allocation_sites(Resolver *resolver, const FrameResolution *frame);

/*
 * May a function have put a new block into an object that it was given? Then it is no mere wrapper,
 * whatever it returns. `result` has ResultUse bits, and `signature` is 0 without DWARF.
 */
bool may_store_in_argument(unsigned result, unsigned signature);
