/* What the files that make up a Code share. */
#pragma once

#include "reader_private.h"
#include "symtab/code.h"

/* Capstone 6 says AArch64 where earlier ones say ARM64, unless it is asked for the old names. */
#define CAPSTONE_AARCH64_COMPAT_HEADER
#include <capstone.h>
#include <string.h>

typedef struct {
    uint64_t target, site;
} Jump;

/*
 * Every address of code that an object holds or computes, and every long jump between functions.
 * They are found by their encodings, so there may be too many but never too few.
 */
typedef struct {
    bool is_whole; /* if not, any address may be taken */
    Bounds code;   /* from the first section of code to the last */

    /* A bit for each byte of that. */
    uint8_t *pointed_to; /* by what is nearly always a pointer */
    uint8_t *guessed;    /* by what is often just a number: it counts only at a function's start */

    GArray *jumps;         /* Jump, by target */
    GHashTable *reachable; /* the start of a function that was asked about, to the answer */
} References;

struct Code {
    Reader *reader;
    GStringChunk *names; /* copies, since the reader may be another in the next round */

    /* Each is filled when first needed. */
    GArray *symbols;     /* Symbol: the sized ones in code, by address */
    GArray *reach;       /* uint64_t: the furthest end among each symbol and those before it */
    GHashTable *parts;   /* a function's name to a list of the addresses of its split parts */
    GArray *unwind_rows; /* UnwindRow: the search table of .eh_frame_hdr */
    GHashTable *slots;   /* the address of a GOT slot to its Slot */
    GArray *relocations; /* all that the loader applies to data */
    References *references;
    csh decoder;
    cs_insn *instruction;
};

/* Fills `symbols`, `reach` and `parts`, and returns the first. */
const GArray *code_symbols(Code *code);

/* uint64_t: where the parts begin that were split from the function. The caller frees. */
GArray *code_parts_of(Code *code, Bounds function);

/* Where the name of a part that was split from a function goes on past its own; else NULL. */
const char *part_suffix(const char *name);

static inline const ElfFile *code_file(const Code *code)
{
    return code->reader->main;
}

static inline bool code_is_x86_64(const Code *code)
{
    return code->reader->object->machine == EM_X86_64;
}

bool code_find_unwind_bounds(Code *code, uint64_t address, Bounds *bounds);

/* Do the bounds hold nothing but what fills the room between functions? */
bool code_is_padding(Code *code, Bounds bounds);

/* The end of the first jump or return in the bounds, or else their end. */
uint64_t code_end_of_run(Code *code, Bounds bounds);

/* May the code jump straight into `target`, or run on into it? */
bool code_may_jump_into(Code *code, Bounds bounds, Bounds target);

/* They are the Code's. */
References *code_references(Code *code);
void references_free(References *references);

/* `bits` are one of their two sets. */
bool references_hold(const References *references, const uint8_t *bits, uint64_t address);

/* What the loader binds a GOT slot to. */
typedef struct {
    const char *import; /* NULL if an IFUNC resolver chooses */
    uint64_t resolver;
    bool holds_function; /* or may */
} Slot;

/* Fills in the import or the resolver if the loader binds the slot at `address` to one. */
bool code_read_slot(Code *code, uint64_t address, Branch *branch);
GHashTable *code_slots(Code *code);

/* The pointer that the loader leaves at `address`; 0 if that is not known. */
uint64_t code_read_pointer(Code *code, uint64_t address);

/* What one instruction does to the flow of control. */
typedef enum {
    FLOW_ON,
    FLOW_PADDING,
    FLOW_ENDS,   /* a return or a trap */
    FLOW_BRANCH, /* conditional */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_SWITCH, /* through a table of offsets */
} Flow;

typedef struct {
    Flow flow;
    uint64_t target;  /* of a direct one */
    uint64_t slot;    /* that an indirect one reads its target from, if that is fixed */
    uint64_t table;   /* of a switch, whose cases may lie outside the function */
    unsigned entries; /* in that table; 0 if the code does not show both table and length */
    bool is_absolute; /* its entries are addresses, and not offsets from it */
    uint64_t mention; /* an address of data that it names, or may */
    bool is_prologue;
} Step;

enum {
    REGISTERS = 16,   /* of x86-64, for general use */
    MOST_CASES = 4096 /* compilers split a larger switch */
};

/* What a machine remembers of the instructions before. */
typedef struct {
    uint64_t addresses[REGISTERS]; /* the last that each register was given */
    unsigned sum, addend; /* the registers of an addition in the instruction before; else 0 */
    uint64_t slot;        /* that the last load read */
    unsigned loaded;      /* and the register that it filled */
    bool sets_return;     /* the instruction before wrote the top of the stack */

    /* On the way to a switch. Each set has a bit for each register. */
    cs_x86_op compared; /* with `bound`, by the last comparison */
    uint64_t bound;
    bool is_checked;     /* a branch has since left if it was greater */
    unsigned indexes;    /* hold a value that is known to be at most `bound` */
    unsigned offsets;    /* hold an entry of some table of offsets */
    unsigned entries;    /* hold the entry at such an index */
    unsigned just_given; /* were given their address since the last branch */
} Trail;

/* Append the jumps out of a function that a switch makes, or an indirect one if that is unclear. */
void add_checked_cases(Code *code, Bounds function, const Step *step, uint64_t site,
                       GArray *branches);

/* `mentions` (uint64_t) are all the addresses that the function names. It is sorted here. */
void add_unchecked_cases(Code *code, Bounds function, GArray *mentions, uint64_t site,
                         GArray *branches);

static inline bool is_any_jump(const cs_insn *instruction)
{
    return memchr(instruction->detail->groups, CS_GRP_JUMP, instruction->detail->groups_count);
}

/* Decodes the first instruction in the bounds into `instruction`. Returns its end, or else 0. */
uint64_t code_decode_one(Code *code, Bounds bounds, Step *step);

/* Where an instruction takes a pointer from, or puts one. */
typedef struct {
    enum {
        DATA_NOWHERE, /* a constant, or what is too narrow for a pointer */
        DATA_IN_REGISTER,
        DATA_ON_STACK,
        DATA_STATIC, /* or the address of such */
        DATA_BY_POINTER,
    } kind;
    uint32_t base; /* the bit of the register that it is in, or that leads to it */
    int64_t offset;
} DataPlace;

typedef struct {
    DataPlace to, from;
} DataCopy;

/* What one instruction does to pointers. Each set has a bit for each general register. */
typedef struct {
    uint32_t writes;
    uint32_t examines;  /* it tests them, or goes to where they point */
    DataCopy copies[2]; /* a pointer with a constant added is the same block's */
    unsigned copy_count;
} DataFlow;

typedef struct {
    uint32_t result, first_argument, preserved; /* sets, likewise */
    DataFlow (*read_flow)(csh decoder, const cs_insn *instruction);
} CallingConvention;

extern const CallingConvention x86_64_calls, aarch64_calls;

Step step_x86_64(const cs_insn *instruction, Trail *trail);
Step step_aarch64(const cs_insn *instruction, Trail *trail);

/* Are these the two bytes before the 32-bit distance of a jump or a branch, or of one by a slot? */
static inline bool x86_64_ends_long_jump(uint8_t before, uint8_t last)
{
    return last == 0xe9 || (before == 0x0f && (last & 0xf0) == 0x80) ||
           (before == 0xff && last == 0x25);
}

static inline bool x86_64_ends_call(uint8_t before, uint8_t last)
{
    return last == 0xe8 || (before == 0xff && last == 0x15);
}

/* Is this the ModRM byte of an operand that is given by its distance from the instruction? */
static inline bool x86_64_is_relative_operand(uint8_t byte)
{
    return (byte & 0xc7) == 0x05;
}

static inline int32_t read_le32(const uint8_t *bytes)
{
    return (int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24);
}

static inline uint64_t read_le64(const uint8_t *bytes)
{
    return (uint32_t)read_le32(bytes) | (uint64_t)(uint32_t)read_le32(bytes + 4) << 32;
}
