/*
 * The names that the frame of a replaced function may have. Valgrind replaces by address, so
 * aliases are confused, and some of its replacements end in a jump to another.
 */
#include "audit/valgrind_frames.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    const char *called;  /* globs, space-separated */
    const char *shown;   /* those that they may be shown as besides; NULL for any replacement */
    const char *pattern; /* NULL for the name that is called */
    unsigned purposes;
} ReplacedGroup;

/* The first row that fits a name is its family. */
static const ReplacedGroup families[] = {
    {"malloc", "", NULL, PURPOSE_ALLOCATE},
    {"calloc", "", NULL, PURPOSE_ALLOCATE},
    {"realloc reallocarray", "malloc free", "*alloc*", PURPOSE_ALLOCATE | PURPOSE_RELEASE},
    /* In 3.19 memalign stands above posix_memalign, and in the place of the others. */
    {"*memalign aligned_alloc valloc pvalloc", "", "...", PURPOSE_ALLOCATE},
    {"_Znw* *builtin_new", "", NULL, PURPOSE_ALLOCATE},
    {"_Zna* __builtin_vec_new", "", NULL, PURPOSE_ALLOCATE},
    {"free cfree free_*", "", NULL, PURPOSE_RELEASE},
    {"_Zdl* __builtin_delete", "", NULL, PURPOSE_RELEASE},
    {"_Zda* __builtin_vec_delete", "", NULL, PURPOSE_RELEASE},

    {"memcpy memmove", "*memcpy* *memmove* bcopy", "*mem*", PURPOSE_COPY},
    {"mempcpy", "*mempcpy *memcpy* *memmove*", NULL, PURPOSE_COPY},
    {"strcpy", "*strcpy*", NULL, PURPOSE_COPY},
    {"stpcpy", "*stpcpy*", NULL, PURPOSE_COPY},
    {"strncpy", "*strncpy*", NULL, PURPOSE_COPY},
    {"strcat", "*strcat*", NULL, PURPOSE_COPY},
    {"memset", ""},
    {"memchr", "*memchr*"},
    {"memcmp bcmp", "*memcmp*", "*cmp*"},
    {"strcmp", "*strcmp*"},
    {"strncmp", "*strncmp*"},
    {"strlen", "*strlen*"},
    {"strnlen", "*strnlen*"},
    {"strchr index", "*strchr*"},
    {"strrchr rindex", "*strrchr*"},

    {"*cpy* *cat* *move* *copy*", NULL, NULL, PURPOSE_COPY},
    {"*"},
};

static GHashTable *replacements; /* name to Replacement */

static bool matches_any(char **globs, const char *name)
{
    while (*globs && !pattern_matches((Pattern){PATTERN_GLOB, *globs}, name, NULL))
        globs++;
    return *globs != NULL;
}

static void add_family(const ReplacedGroup *family, const GList *all)
{
    g_auto(GStrv) called = g_strsplit(family->called, " ", -1);
    g_auto(GStrv) others = g_strsplit(family->shown ?: "", " ", -1);
    GPtrArray *shown = family->shown ? g_ptr_array_new() : NULL;
    for (; all; all = all->next) {
        Replacement *each = all->data;
        bool is_member = !each->pattern && matches_any(called, each->name);
        if (is_member)
            *each = (Replacement){each->name, each->kind, family->purposes, shown,
                                  family->pattern ?: each->name};
        if (shown && (is_member || matches_any(others, each->name)))
            g_ptr_array_add(shown, (char *)each->name);
    }
}

static void make_table(void)
{
    replacements = g_hash_table_new(g_str_hash, g_str_equal);
    for (const OwnFrame *frame = valgrind_own_frames(); frame->name; frame++)
        if (frame->kind != OWN_OTHER)
            g_hash_table_insert(
                replacements, (char *)frame->name,
                g_memdup2(&(Replacement){frame->name, frame->kind}, sizeof(Replacement)));
    g_autoptr(GList) all = g_hash_table_get_values(replacements);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        add_family(&families[i], all);
}

static GHashTable *table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_table);
    return replacements;
}

const Replacement *valgrind_replacement(const char *function)
{
    const char *version = strchr(function, '@');
    g_autofree char *bare = version ? g_strndup(function, (size_t)(version - function)) : NULL;
    return g_hash_table_lookup(table(), bare ?: function);
}

unsigned valgrind_purposes_matched(Pattern pattern)
{
    unsigned purposes = 0;
    FOR_EACH_VALUE (const Replacement, replacement, table())
        if (pattern_matches(pattern, replacement->name, NULL))
            purposes |= replacement->purposes;
    return purposes;
}

bool replacement_may_match(const Replacement *replacement, Pattern pattern)
{
    FOR_EACH (const char, name, replacement->shown)
        if (pattern_matches(pattern, name, NULL))
            return true;
    return false;
}

bool replacements_may_call(Pattern callee)
{
    static const char *const called[] = {"tolower", "tolower_l", "__tolower_l", "getpagesize",
                                         "__errno_location"};
    for (size_t i = 0; i < G_N_ELEMENTS(called); i++)
        if (pattern_matches(callee, called[i], NULL))
            return true;
    return false;
}
