/*
 * Finds any of many literal tokens in one pass over a text, at a cost that does not grow with
 * their number. It is what lets a round skip almost every name without demangling it.
 */
#pragma once

#include "symtab/containers.h"

/* A shorter token passes many texts, so choose one only for want of a better. */
enum {
    SIEVE_SHORTEST_TOKEN = 3
};

typedef struct Sieve Sieve;

Sieve *sieve_new(void);
void sieve_free(Sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sieve, sieve_free)

/* Copies the token's `text`. `item` is the caller's, and comes back from sieve_items(). */
void sieve_add(Sieve *sieve, const char *text, void *item);

/*
 * Likewise for a token that counts only where it begins a name, or a part of a mangled one, after
 * any underscores. Only sieve_find_strings() makes use of that.
 */
void sieve_add_leading(Sieve *sieve, const char *text, void *item);

/* Ends the adding. From here on the sieve is read-only and may be shared between threads. */
void sieve_seal(Sieve *sieve);

/* A sealed sieve, without items, of a NULL-terminated list of tokens; or of the given ones. */
Sieve *sieve_of_list(const char *const *tokens);
#define SIEVE_OF(...) sieve_of_list((const char *const[]){__VA_ARGS__, NULL})

/* A sealed sieve, without items, whose tokens are the bytes of each of these uint32_t. */
Sieve *sieve_of_words(const GArray *words);

/* A sealed sieve, without items, that passes what any of a NULL-terminated list does. */
Sieve *sieve_union(const Sieve *const *parts);

bool sieve_is_empty(const Sieve *sieve);

/* Does it hold a token too short to search for, so that every text passes? */
bool sieve_passes_all(const Sieve *sieve);

/* Are its tokens so few that a scan runs at the speed of memory? */
bool sieve_is_one_pass(const Sieve *sieve);

/* The length of the shortest token; 0 if every text passes. */
size_t sieve_shortest(const Sieve *sieve);

/* Returns false to end the scan. */
typedef bool (*SieveVisitor)(size_t offset, void *data);

/* Visits the offsets of each token in order, but the tokens in none. False if that was ended. */
bool sieve_scan(const Sieve *sieve, const char *text, size_t length, SieveVisitor visit,
                void *data);

/*
 * The linker lets a name begin inside another that ends alike, so one that holds a token may begin
 * anywhere from `start` to `last_token`. `start` follows a NUL, unless the token is a leading one.
 */
typedef struct {
    size_t start, last_token;
} FoundString;

/* The FoundStrings that hold a token, in order. The table ends in a NUL. The caller frees. */
GArray *sieve_find_strings(const Sieve *sieve, const char *table, size_t length);

/* Does that find with `wide` each name that it would with `narrow`? */
bool sieve_covers(const Sieve *wide, const Sieve *narrow);

/* Does `text` pass? */
bool sieve_passes(const Sieve *sieve, const char *text, size_t length);

/* Likewise for a string. NULL never passes, and a NULL sieve passes all others. */
bool sieve_passes_name(const Sieve *sieve, const char *name);

/* Refills `items` with those whose token is in `text`, each once, and returns it. */
GPtrArray *sieve_items(const Sieve *sieve, const char *text, GPtrArray *items);
