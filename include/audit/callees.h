/*
 * What a function calls, and what that calls in turn, by direct calls alone. It is a hint and no
 * proof: it says which rule a broken stack was meant for, and how wide a "..." would be.
 */
#pragma once

#include "symtab/code.h"
#include "symtab/scope.h"

/* Grows a call graph one function at a time, and so keeps open the objects that it has read. */
typedef struct CallWalker CallWalker;

CallWalker *call_walker_new(const Scope *scope);
void call_walker_free(CallWalker *walker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallWalker, call_walker_free)

/* Lets later walks follow imports into this object. Other imports end a path. */
void call_walker_enter(CallWalker *walker, const Object *object);

typedef struct {
    const char *name;  /* one of its symbols; NULL for a call that cannot be followed */
    const char *first; /* the first function on the way to it; may be NULL */
    unsigned hops;     /* 1 for what the start calls itself */
    bool is_tail_call; /* the start jumps to the first, and so has no frame below it */
    bool is_foreign;   /* an import that was not followed, and is no system library's */
} Reached;

/*
 * Reached, the nearest first, from the function at `address`: one for each call on the way, and
 * each name of its target. A walk that is cut short ends in a call that cannot be followed. The
 * array is the walker's, and lasts until the next walk.
 */
const GArray *call_walker_reach(CallWalker *walker, const Object *object, uint64_t address,
                                unsigned most_hops);

/* The name of what the function at `address` jumps to, if that is all it does; else NULL. */
const char *call_walker_sole_jump(CallWalker *walker, const Object *object, uint64_t address);

/* Does the function at `address` itself call, or jump to, this symbol? Earlier walks last. */
bool call_walker_calls(CallWalker *walker, const Object *object, uint64_t address,
                       const char *symbol);

typedef struct {
    const char *name;       /* of what it calls; may be NULL */
    unsigned count;         /* of the function's calls of that; 0 if the call was not found */
    unsigned result;        /* ResultUse bits */
    bool passes_no_pointer; /* to anything writable, by the instructions since the call before */
    bool is_first;          /* so the function's own arguments may still be in their registers */
} CallAtSite;

/*
 * The function's call of `symbol`, which may be NULL; or else its call at that offset into a page.
 * Zeroed if it has neither.
 */
CallAtSite call_walker_call_at(CallWalker *walker, const Object *object, uint64_t address,
                               const char *symbol, uint16_t page_offset);
