/* Which functions allocate for their callers, and so are not where a leak begins. */
#pragma once

#include "audit/runtime.h"

typedef enum {
    WRAPPERS_KNOWN,  /* the table of known code, and --allocator */
    WRAPPERS_LIKELY, /* and what is named as allocators are: xmalloc, pool_alloc, Arena::allocate */
} WrapperTest;

/* Does the function, by its symbol or as it is shown, only hand a new block on to its caller? */
bool hands_block_on(const char *function, const ProjectCode *project, WrapperTest test);

/* Is one of its words malloc or the like, as in pool_malloc_inner and malloc_init? */
bool name_holds_allocator(const char *word);

/* Has it a word that says that it makes or stores something for its caller: list_new, vec_push? */
bool name_suggests_utility(const char *word);

/* Has it a word that says that it keeps what it allocates in its caller's array, list or table? */
bool name_suggests_container(const char *word);
