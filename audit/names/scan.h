/* What the files of names/ share. */
#pragma once

#include "audit/names.h"

static inline Word span(const char *start, const char *end)
{
    return (Word){start, (size_t)(end - start)};
}

/* The large arrays are left as they are: the census scans every symbol of a family. */
static inline void begin_scan(ParsedName *name)
{
    memset(name, 0, offsetof(ParsedName, parts));
    *name->word = *name->qualified = '\0';
}

/* The caller sees to it that there is room. */
static inline void add_part(ParsedName *name, NamePart part)
{
    name->parts[name->count++] = part;
}

/* How many words two names begin with alike. */
static inline unsigned count_shared(char *const *old, char *const *new)
{
    unsigned count = 0;
    while (old[count] && new[count] && strcmp(old[count], new[count]) == 0)
        count++;
    return count;
}
