/*
 * An object's functions and where they call and jump to, decoded when asked for. It belongs to
 * the reader's thread, and all that it hands out lives until it is closed.
 */
#pragma once

#include "symtab/reader.h"

typedef struct Code Code;

/* A call, or a jump out of the function. It is indirect if it has neither target nor import. */
typedef struct {
    uint64_t site; /* the instruction's last byte, which is where an unwinder looks */
    uint64_t target;
    const char *import; /* the symbol that the loader binds it to */
    bool is_call;
    bool is_to_resolver; /* it goes where the IFUNC resolver at `target` says */
} Branch;

/* Reads nothing yet. */
Code *code_open(Reader *reader);

/* Goes on with another reader of the same object, as a later round must before any other call. */
void code_resume(Code *code, Reader *reader);
void code_close(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_close)

/* Can this object's instructions be decoded? They can for x86-64 and AArch64. */
bool object_is_decodable(const Object *object);

/* Of the function around `address`: its symbol's, or else its unwind entry's. False if neither. */
bool code_find_bounds(Code *code, uint64_t address, Bounds *bounds);

bool code_has_unwind_entry(Code *code, uint64_t address);

/*
 * Bounds: all the functions, but for the start-up code that the toolchain adds. NULL if there may
 * be code that no unwind entry describes, or there are more than `most`. The caller frees.
 */
GArray *code_all_functions(Code *code, unsigned most);

/* Symbol: those with a size whose code overlaps the bounds. The caller frees. */
GArray *code_symbols_in(Code *code, Bounds bounds);

static inline GArray *code_symbols_at(Code *code, uint64_t address)
{
    return code_symbols_in(code, (Bounds){address, address + 1});
}

/* If `address` is a PLT stub, the jump that it makes. */
bool code_read_stub(Code *code, uint64_t address, Branch *jump);

/* Appends the function's Branches. Returns NULL, or why there may be more of them. */
const char *code_read_branches(Code *code, Bounds bounds, GArray *branches);

/* False if the function decodes and holds no call. It reads no symbols. */
bool code_may_call(Code *code, Bounds bounds);

/* What a function does, on some path, with the pointer that one of its calls returns. */
typedef enum {
    RESULT_TAKEN = 1 << 0, /* it copies, tests or follows it, so there is one */
    RESULT_RETURNED =
        1 << 1,             /* or merely left in the register, by a function that returns nothing */
    RESULT_STORED = 1 << 2, /* through another pointer */
    RESULT_KEPT = 1 << 3,   /* in static data */
} ResultUse;

/*
 * ResultUse bits for the call at `site`, as in Branch. Appends to `uses`, which may be NULL, the
 * address (uint64_t) of each instruction that does more with the pointer than move it.
 */
unsigned code_follow_result(Code *code, Bounds function, uint64_t site, GArray *uses);

/* May these instructions, which lead up to a call, pass it the address of something writable? */
bool code_may_pass_pointer(Code *code, Bounds bounds);

/* Does it begin with a prologue, which neither faults nor heads a loop? */
bool code_opens_frame(Code *code, Bounds bounds);

/* Does the function take the address of one, as it would to have it called back? */
bool code_takes_function_address(Code *code, Bounds bounds);

/* Is the address exported, stored or computed anywhere in the object? True if that is unclear. */
bool code_address_may_be_taken(Code *code, uint64_t address);

/*
 * May a call through a pointer, in any object, come to this function? It may if that is true of
 * its address, or of a function that jumps to it. The first such question scans the whole object.
 */
bool code_pointer_may_reach(Code *code, Bounds function);

/* char *: the strings whose addresses the function takes or loads. The caller frees the array. */
GPtrArray *code_read_strings(Code *code, Bounds bounds);

typedef bool (*TargetFilter)(const char *name, void *data);
typedef void (*CallSiteVisitor)(uint64_t site, const char *name, void *data);

/*
 * Visits the calls and jumps, anywhere in the object, to the imports and own functions whose names
 * pass `wanted`. It looks for their encodings rather than decode everything.
 */
void code_each_call_site(Code *code, TargetFilter wanted, CallSiteVisitor visit, void *data);

/* The names of the symbols whose addresses the object holds, as a set. The caller frees it. */
GHashTable *code_symbols_pointed_to(Code *code);

/* The names of the imports that the object jumps to, as a set. The caller frees it. */
GHashTable *code_imports_jumped_to(Code *code);

/*
 * Does it refer to its own ELF header, dynamic section or PLT slots? Only code that works on the
 * loader's tables has a reason to. It scans the whole object.
 */
bool code_refers_to_loader_tables(Code *code);
