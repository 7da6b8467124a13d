/* What the files that make up a Code share. */
#pragma once

#include "reader_private.h"
#include "symtab/code.h"

#include <capstone.h>

struct Code {
    Reader *reader;
    GArray *symbols; /* Symbol: the sized ones in code, by address */
    GArray *reach;   /* uint64_t: the furthest end among each symbol and those before it */

    /* Each is filled when first needed. */
    const uint8_t *unwind_table; /* the search table of .eh_frame_hdr */
    uint64_t unwind_base, unwind_count;
    bool tried_unwind;
    GHashTable *slots; /* the address of a GOT slot to the Branch that a jump through it is */
    csh decoder;
    cs_insn *instruction;
};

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
    uint64_t table;   /* of a switch whose cases may lie outside the function */
    unsigned entries; /* in that table */
    uint64_t mention; /* an address of data that it names, or may */
} Step;

enum {
    MOST_REGISTERS = 512
};

/* What a machine remembers of the instructions before. */
typedef struct {
    uint64_t addresses[MOST_REGISTERS]; /* the last that each register was given */
    unsigned sum, addend;     /* the registers of an addition in the instruction before; else 0 */
    uint64_t slot;            /* that the last load read */
    unsigned loaded;          /* and the register that it filled */
    uint64_t bound, bound_at; /* the last comparison with a constant */
    bool sets_return;         /* the instruction before wrote the top of the stack */
} Trail;

Step step_x86_64(const cs_insn *instruction, Trail *trail);
Step step_aarch64(const cs_insn *instruction, Trail *trail);

static inline int32_t read_le32(const uint8_t *bytes)
{
    return (int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24);
}
