/*
 * A few short tokens would make the sieve try every position of a text. With AVX2, 32 positions
 * are tried at once: each token has four of its bytes looked up, by halves, in small tables.
 * With AVX-512 it is 64 positions, and whole bytes.
 */
#pragma once

#include "symtab/sieve.h"

#include <stdint.h>
#include <string.h>

enum {
    VECTOR_MOST_TOKENS = 32,
    VECTOR_WINDOW = 4,
    VECTOR_HALVES = 16, /* the values of half a byte */
    VECTOR_BYTES = 128, /* those of a byte without its highest bit */
};

typedef struct {
    const char *text;
    size_t length;
    unsigned window;    /* in a VectorSet: where the bytes that are looked up begin */
    unsigned last_item; /* in the sieve's items, counted from 1 */
    bool is_anywhere;   /* else all its uses are by sieve_add_leading() */
} SieveToken;

typedef struct {
    const char *text;
    size_t length;
    bool (*visit)(const SieveToken *token, size_t offset, void *data); /* false ends the scan */
    void *data;
} TokenScan;

/* False if the visitor ended it. */
bool sieve_scan_tokens(const Sieve *sieve, const TokenScan *scan);

/* Visits the token if it stands `before` bytes ahead of `at`. False if that ends the scan. */
static inline bool scan_try_token(const TokenScan *scan, const SieveToken *token, size_t at,
                                  size_t before)
{
    size_t start = at - before;
    return before > at || start + token->length > scan->length ||
           scan->text[start] != *token->text ||
           memcmp(scan->text + start, token->text, token->length) != 0 ||
           scan->visit(token, start, scan->data);
}

/* Start with zeroes. Token N is in bucket N % 8, which has one bit in each table. */
typedef struct {
    uint8_t low[VECTOR_WINDOW][VECTOR_HALVES], high[VECTOR_WINDOW][VECTOR_HALVES];
    uint8_t whole[VECTOR_WINDOW][VECTOR_BYTES];
    const SieveToken *tokens[VECTOR_MOST_TOKENS];
    unsigned count;
} VectorSet;

bool vector_set_is_supported(void);

/* Borrows the token, which has at least two bytes. */
void vector_set_add(VectorSet *set, SieveToken *token);

/* False if the visitor ended it. */
bool vector_set_scan(const VectorSet *set, const TokenScan *scan);
