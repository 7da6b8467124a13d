/* Offers each function of a family to the missing names that are most like it. */
#pragma once

#include "inquiry.h"

/* The inquiries (Inquiry *) of one family, sorted by their tails, and by those read backwards. */
typedef struct {
    GPtrArray *forwards, *backwards;
} TailIndex;

void tail_index_add(TailIndex *tails, Inquiry *inquiry);
void tail_index_seal(TailIndex *tails);
void tail_index_clear(TailIndex *tails);

/* `stem` is defined at `at`. May be called from any reader. */
void tail_index_offer(const TailIndex *tails, Visit *visit, const NameShape *stem, const char *at);
