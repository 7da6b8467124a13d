/* The literal that stands for a lookup in a sieve. */
#include "resolver_private.h"

#include <string.h>

static char *longest_path_token(Pattern pattern)
{
    g_auto(GStrv) pieces = pattern_pieces(pattern);
    const char *best = "";
    size_t best_length = 0;
    for (char **piece = pieces; *piece; piece++) {
        for (const char *part = *piece; *part; part += strspn(part, "/")) {
            size_t length = strcspn(part, "/");
            /* A file's name is rarer than a directory's, and is all that a relative path keeps. */
            bool is_last = !piece[1] && !part[length] && length >= SIEVE_SHORTEST_TOKEN;
            if (length > best_length || (is_last && part > *piece)) {
                best = part;
                best_length = length;
            }
            part += length;
        }
    }
    return g_strndup(best, best_length);
}

const char *longest_of(char *const *tokens)
{
    const char *best = "";
    for (; *tokens; tokens++)
        best = strlen(*tokens) > strlen(best) ? *tokens : best;
    return best;
}

/* Valgrind matches a name as it stands, from its start. */
static bool token_leads(const Lookup *lookup, const char *token)
{
    return (lookup->sees & SEES_FUN) && g_str_has_prefix(lookup->pattern.text, token);
}

void resolver_add_token(const Resolver *resolver, Sieve *sieve, const char *token, bool is_leading,
                        void *item)
{
    (is_leading ? sieve_add_leading : sieve_add)(sieve, resolver->settings.plain ? "" : token,
                                                 item);
}

void sieve_add_lookup(Sieve *sieve, const Resolver *resolver, Lookup *lookup, TokenUse kind)
{
    g_autofree char *of_path = kind == TOKENS_OF_PATHS ? longest_path_token(lookup->pattern) : NULL;
    const char *best = of_path ?: longest_of(lookup->tokens);
    resolver_add_token(resolver, sieve, best, kind == TOKENS_OF_NAMES && token_leads(lookup, best),
                       lookup);
}

Sieve *sieve_of_lookups(const Resolver *resolver, const GPtrArray *lookups, unsigned sees,
                        TokenUse kind)
{
    Sieve *sieve = sieve_new();
    FOR_EACH (Lookup, lookup, lookups)
        if (lookup->sees & sees)
            sieve_add_lookup(sieve, resolver, lookup, kind);
    sieve_seal(sieve);
    return sieve;
}

bool lookup_may_match(const Resolver *resolver, const Lookup *lookup, const char *symbol)
{
    for (char **token = lookup->tokens; *token && !resolver->settings.plain; token++)
        if (!strstr(symbol, *token))
            return false;
    return true;
}
