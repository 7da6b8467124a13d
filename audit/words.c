#include "audit/words.h"

#include <string.h>

bool words_hold(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; length > 0 && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return !strchr(word, ' ');
    return false;
}
