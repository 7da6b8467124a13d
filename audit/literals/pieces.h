/* Where each byte of a file's rules comes from. */
#pragma once

#include "audit/literals.h"
#include "runs.h"

#include <stdint.h>

/* A literal or a comment. Its offsets are into the host. */
typedef struct {
    size_t start, end;
    size_t text_start, text_end; /* what it gives to the rules' text, as offsets into that */
    unsigned line;
    unsigned run, branch;
    bool is_comment, is_in_macro;
} Piece;

typedef struct {
    unsigned piece;
    unsigned at; /* the offset in the host of the byte, or of its escape */
    enum {
        BYTE_WRITTEN,
        BYTE_IMPLIED, /* the newline that the last rule of a string does without */
        BYTE_FILLER,  /* stands for a comment, or for a gap between two groups of rules */
    } kind;
} ByteOrigin;

typedef struct Literals {
    RuleFile *host;
    Source *source;
    GArray *pieces;  /* Piece, in order */
    GArray *origins; /* ByteOrigin, for each byte of the rules' text */
} Literals;

static inline const ByteOrigin *origin_at(const Literals *literals, size_t offset)
{
    return &g_array_index(literals->origins, ByteOrigin, offset);
}

static inline const Piece *piece_at(const Literals *literals, unsigned index)
{
    return &g_array_index(literals->pieces, Piece, index);
}

static inline Word piece_text(const Literals *literals, const Piece *piece)
{
    return (Word){literals->source->text + piece->start, piece->end - piece->start};
}

/* Appends the tool's rules to `text`, and fills in the pieces and origins. `warnings` may be NULL.
 */
void pieces_decode(Literals *literals, Tool tool, GString *text, GPtrArray *warnings);

/* Where the byte or escape of that origin ends in the host. */
size_t origin_end(const Literals *literals, size_t offset);

/* Does the literal begin with one of the tool's types, and a colon? */
bool literal_begins_rule(Word literal, Tool tool);
