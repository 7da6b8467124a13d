/* Stretches of an object's addresses, and sets of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end;
} Bounds;

static inline bool bounds_hold(Bounds bounds, uint64_t address)
{
    return bounds.start <= address && address < bounds.end;
}

/* What they have in common. It ends no later than it starts if that is nothing. */
static inline Bounds bounds_shared(Bounds a, Bounds b)
{
    return (Bounds){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline bool bounds_meet(Bounds a, Bounds b)
{
    return MAX(a.start, b.start) < MIN(a.end, b.end);
}

/* Makes an array of Bounds a set: sorts them, joins those that overlap, and drops the empty. */
void bounds_merge(GArray *bounds);

/* In such a set, the index of the first that ends after `address`. */
unsigned bounds_first_after(const GArray *bounds, uint64_t address);

/* Does any of such a set overlap `range`? */
bool bounds_overlap(const GArray *bounds, Bounds range);
