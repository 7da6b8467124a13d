/* The words of one text that are of interest: a bit for each byte, set where such a word begins. */
#pragma once

#include "audit/c_text.h"
#include "audit/source_text.h"

#include <stdint.h>

enum {
    MARKS_IN_A_SLOT = 64
};

typedef struct {
    const char *text;
    size_t length;
    uint64_t *slots; /* owned */
} Marks;

/* With no word marked. Borrows the text. */
static inline Marks marks_new(const SourceText *source)
{
    return (Marks){source->text, source->length,
                   g_new0(uint64_t, source->length / MARKS_IN_A_SLOT + 1)};
}

static inline void marks_clear(Marks *marks)
{
    g_free(marks->slots);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Marks, marks_clear)

static inline void marks_set(const Marks *marks, const char *at, bool is_marked)
{
    size_t offset = (size_t)(at - marks->text);
    uint64_t *slot = &marks->slots[offset / MARKS_IN_A_SLOT];
    uint64_t bit = UINT64_C(1) << offset % MARKS_IN_A_SLOT;
    *slot = is_marked ? *slot | bit : *slot & ~bit;
}

static inline bool marks_has(const Marks *marks, const char *at)
{
    size_t offset = (size_t)(at - marks->text);
    return marks->slots[offset / MARKS_IN_A_SLOT] >> offset % MARKS_IN_A_SLOT & 1;
}

/* The first marked word at `from` or after it; the end of the text if there is none. */
static inline const char *marks_next(const Marks *marks, const char *from)
{
    size_t offset = (size_t)(from - marks->text), slot = offset / MARKS_IN_A_SLOT;
    if (offset >= marks->length)
        return marks->text + marks->length;
    uint64_t bits = marks->slots[slot] & (~UINT64_C(0) << offset % MARKS_IN_A_SLOT);
    while (!bits && ++slot * MARKS_IN_A_SLOT < marks->length)
        bits = marks->slots[slot];
    return marks->text +
           (bits ? slot * MARKS_IN_A_SLOT + (size_t)__builtin_ctzll(bits) : marks->length);
}
