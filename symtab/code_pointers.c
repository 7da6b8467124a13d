/* Whether a pointer can lead to a function: back along the jumps, to one whose address is taken. */
#include "code_private.h"

enum {
    LONGEST_SHORT_JUMP = 130, /* from its first byte */
    MOST_JUMPERS = 256,       /* among more, one nearly always has its address taken */
};

typedef struct {
    Code *code;
    References *references;
    GArray *functions; /* Bounds: the one in question, and those that lead to it */
} PointerSearch;

bool code_address_may_be_taken(Code *code, uint64_t address)
{
    const References *references = code_references(code);
    return !references->is_whole || references_hold(references, references->pointed_to, address) ||
           references_hold(references, references->guessed, address);
}

static bool may_be_entered(const PointerSearch *search, Bounds function)
{
    g_autoptr(GArray) symbols = code_symbols_in(search->code, function);
    FOR_EACH (const Symbol, symbol, symbols) {
        /* A switch or the unwinder enters a part, and Valgrind a program's own replacement. */
        if (part_suffix(symbol->name) || g_str_has_prefix(symbol->name, "_vg") ||
            (symbol->tables & TABLE_DYNSYM) ||
            code_address_may_be_taken(search->code, symbol->address))
            return true;
    }
    for (uint64_t at = function.start; at < MIN(function.end, search->references->code.end); at++)
        if (references_hold(search->references, search->references->pointed_to, at))
            return true;
    return symbols->len == 0;
}

/* A part that jumps back is no way into its function. */
static bool is_part_of(Code *code, Bounds part, Bounds function)
{
    g_autoptr(GArray) starts = code_parts_of(code, function);
    FOR_EACH (const uint64_t, start, starts)
        if (*start == part.start)
            return true;
    return false;
}

/* The symbols around `address`, or else the room between two. */
static Bounds piece_at(Code *code, uint64_t address)
{
    const GArray *symbols = code_symbols(code);
    Bounds all = code->references->code, piece;
    unsigned next = symbols_first_at(symbols, address + 1);
    uint64_t reach = next > 0 ? g_array_index(code->reach, uint64_t, next - 1) : all.start;
    if (reach > address && code_find_bounds(code, address, &piece))
        return piece;
    piece = (Bounds){reach,
                     next < symbols->len ? g_array_index(symbols, Symbol, next).address : all.end};
    FOR_EACH (const Section, section, code_file(code)->sections) {
        uint64_t edges[] = {section->bounds.start, section->bounds.end};
        for (size_t n = 0; n < G_N_ELEMENTS(edges); n++) {
            piece.start = edges[n] <= address ? MAX(piece.start, edges[n]) : piece.start;
            piece.end = edges[n] > address ? MIN(piece.end, edges[n]) : piece.end;
        }
    }
    return piece;
}

static void add_jumper(const PointerSearch *search, Bounds jumper, Bounds function)
{
    FOR_EACH (const Bounds, bounds, search->functions)
        if (bounds->start == jumper.start)
            return;
    if (!is_part_of(search->code, jumper, function))
        g_array_append_val(search->functions, jumper);
}

static void add_far_jumpers(const PointerSearch *search, Bounds function, Bounds entrance)
{
    const GArray *jumps = search->references->jumps;
    const Jump *all = (const Jump *)jumps->data;
    for (unsigned i = BISECT(at, jumps->len, all[at].target < entrance.start);
         i < jumps->len && all[i].target < entrance.end && search->functions->len <= MOST_JUMPERS;
         i++)
        add_jumper(search, piece_at(search->code, all[i].site), function);
}

/* A short jump has too common an encoding to look for, and running on has none. */
static void add_near_jumpers(const PointerSearch *search, Bounds function, Bounds entrance)
{
    Bounds all = search->references->code;
    uint64_t at = MAX(entrance.start, all.start + LONGEST_SHORT_JUMP) - LONGEST_SHORT_JUMP;
    while (at < MIN(entrance.end + LONGEST_SHORT_JUMP, all.end)) {
        Bounds piece = piece_at(search->code, at);
        if (piece.start != function.start && !code_is_padding(search->code, piece) &&
            code_may_jump_into(search->code, piece, entrance))
            add_jumper(search, piece, function);
        at = MAX(piece.end, at + 1);
    }
}

static bool search_back(const PointerSearch *search)
{
    for (unsigned i = 0; i < search->functions->len; i++) {
        Bounds function = g_array_index(search->functions, Bounds, i), entrance = function;
        if (i == MOST_JUMPERS || may_be_entered(search, function))
            return true;
        Bounds before = piece_at(search->code, function.start - 1);
        if (code_is_padding(search->code, before))
            entrance.start = MIN(before.start, function.start);
        add_far_jumpers(search, function, entrance);
        add_near_jumpers(search, function, entrance);
    }
    return false;
}

bool code_pointer_may_reach(Code *code, Bounds function)
{
    References *references = code_references(code);
    if (!references->is_whole || !bounds_hold(references->code, function.start))
        return true;
    void *key = GSIZE_TO_POINTER(function.start), *answer = NULL;
    if (!g_hash_table_lookup_extended(references->reachable, key, NULL, &answer)) {
        g_autoptr(GArray) functions = ARRAY_OF(Bounds, NULL);
        g_array_append_val(functions, function);
        answer = GINT_TO_POINTER(search_back(&(PointerSearch){code, references, functions}));
        g_hash_table_insert(references->reachable, key, answer);
    }
    return GPOINTER_TO_INT(answer);
}
