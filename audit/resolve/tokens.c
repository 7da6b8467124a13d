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

typedef struct {
    GPtrArray *lookups;
    TokenUse use;
    Sieve *sieve;
} LookupSieve;

static void lookup_sieve_clear(void *data)
{
    g_ptr_array_unref(((LookupSieve *)data)->lookups);
    sieve_free(((LookupSieve *)data)->sieve);
}

static bool are_same_lookups(const GPtrArray *a, const GPtrArray *b)
{
    return a->len == b->len &&
           (!a->len || memcmp(a->pdata, b->pdata, a->len * sizeof(void *)) == 0);
}

const Sieve *resolver_sieve(Resolver *resolver, const GPtrArray *lookups, LookupTest is_wanted,
                            TokenUse use)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    FOR_EACH (Lookup, lookup, lookups)
        if (is_wanted(lookup))
            g_ptr_array_add(wanted, lookup);
    /* Several rounds mostly want the same ones, and building is what a sieve costs. */
    FOR_EACH (const LookupSieve, made, resolver->sieves)
        if (made->use == use && are_same_lookups(made->lookups, wanted))
            return made->sieve;
    LookupSieve new = {g_ptr_array_ref(wanted), use, sieve_new()};
    FOR_EACH (Lookup, lookup, wanted) {
        g_autofree char *of_path =
            use == TOKENS_OF_PATHS ? longest_path_token(lookup->pattern) : NULL;
        const char *token = of_path ?: longest_of(lookup->tokens);
        resolver_add_token(resolver, new.sieve, token, !of_path && token_leads(lookup, token),
                           lookup);
    }
    sieve_seal(new.sieve);
    resolver->sieves = resolver->sieves ?: ARRAY_OF(LookupSieve, lookup_sieve_clear);
    g_array_append_val(resolver->sieves, new);
    return new.sieve;
}

bool lookup_may_match(const Resolver *resolver, const Lookup *lookup, const char *symbol)
{
    for (char **token = lookup->tokens; *token && !resolver->settings.plain; token++)
        if (!strstr(symbol, *token))
            return false;
    return true;
}
