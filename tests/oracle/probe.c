/*
 * Shows the runtime models to the tests. Each line of input holds a pattern, a tab and a name; each
 * line of output is 1 if they match, and else 0. The argument is glob, substring or symbol.
 */
#include "audit/runtime.h"

#include <stdio.h>
#include <string.h>

static bool symbol_matches(Pattern pattern, const char *symbol)
{
    g_auto(GStrv) tokens = spelling_tokens(pattern);
    for (char **token = tokens; *token; token++)
        if (!strstr(symbol, *token))
            return false;
    g_auto(Spellings) spellings = {0};
    const char *shown = NULL;
    spellings_set(&spellings, symbol);
    return spellings_match(&spellings, pattern, &shown) != 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        char *name = line;
        Pattern pattern = {strcmp(argv[1], "glob") == 0 ? PATTERN_GLOB : PATTERN_SUBSTRING,
                           strsep(&name, "\t")};
        if (!name)
            return 2;
        name[strcspn(name, "\n")] = '\0';
        printf("%d\n", strcmp(argv[1], "symbol") == 0 ? symbol_matches(pattern, name)
                                                      : pattern_matches(pattern, name, NULL));
    }
    return 0;
}
