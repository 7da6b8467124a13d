/* What an x86-64 instruction does to the flow of control, and to pointers. */
#include "code_private.h"

#define PARTS(number, a, b, c, d)                                                 \
    [X86_REG_##a] = (number), [X86_REG_##b] = (number), [X86_REG_##c] = (number), \
    [X86_REG_##d] = (number)

/* The general register that `name` is, or is the low part of; REGISTERS for any other. */
static unsigned number_of(unsigned name)
{
    /* Counted from 1, so that a register that is not listed has 0. */
    static const uint8_t numbers[X86_REG_ENDING] = {
        PARTS(1, RAX, EAX, AX, AL),       PARTS(2, RCX, ECX, CX, CL),
        PARTS(3, RDX, EDX, DX, DL),       PARTS(4, RBX, EBX, BX, BL),
        PARTS(5, RSP, ESP, SP, SPL),      PARTS(6, RBP, EBP, BP, BPL),
        PARTS(7, RSI, ESI, SI, SIL),      PARTS(8, RDI, EDI, DI, DIL),
        PARTS(9, R8, R8D, R8W, R8B),      PARTS(10, R9, R9D, R9W, R9B),
        PARTS(11, R10, R10D, R10W, R10B), PARTS(12, R11, R11D, R11W, R11B),
        PARTS(13, R12, R12D, R12W, R12B), PARTS(14, R13, R13D, R13W, R13B),
        PARTS(15, R14, R14D, R14W, R14B), PARTS(16, R15, R15D, R15W, R15B),
    };
    return name < X86_REG_ENDING && numbers[name] ? numbers[name] - 1U : REGISTERS;
}

static unsigned bit_of(unsigned name)
{
    return (1U << number_of(name)) & ((1U << REGISTERS) - 1);
}

/* Position-independent code adds a table's entry to the table's address, and jumps to the sum. */
static Step jump_to_register(const Trail *trail, unsigned target)
{
    unsigned table = number_of(trail->addend);
    if (trail->sum != target || !(trail->offsets & bit_of(target)) || table == REGISTERS ||
        !trail->addresses[table])
        return (Step){FLOW_JUMP};
    bool is_known = (trail->entries & bit_of(target)) && (trail->just_given & 1U << table);
    return (Step){FLOW_SWITCH, .table = trail->addresses[table],
                  .entries = is_known ? (unsigned)trail->bound + 1 : 0};
}

static Step jump(const cs_x86_op *operand, const Trail *trail, Step step)
{
    if (operand->type == X86_OP_REG)
        return jump_to_register(trail, operand->reg);
    if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_INVALID &&
        operand->mem.scale == sizeof(uint64_t) && (trail->indexes & bit_of(operand->mem.index)))
        return (Step){FLOW_SWITCH, .table = (uint64_t)operand->mem.disp,
                      .entries = (unsigned)trail->bound + 1, .is_absolute = true};
    step.flow = FLOW_JUMP;
    return step;
}

static Step flow(const cs_insn *instruction, const Trail *trail, uint64_t address)
{
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    Step step = {.target = operand->type == X86_OP_IMM ? (uint64_t)operand->imm : 0,
                 .slot = address};
    switch (instruction->id) {
    case X86_INS_NOP:
    case X86_INS_INT3:
        return (Step){FLOW_PADDING};
    case X86_INS_RET:
        return (Step){trail->sets_return ? FLOW_JUMP : FLOW_ENDS};
    case X86_INS_UD2:
    case X86_INS_HLT:
        return (Step){FLOW_ENDS};
    case X86_INS_CALL:
    case X86_INS_LCALL:
        step.flow = FLOW_CALL;
        return step;
    case X86_INS_JMP:
    case X86_INS_LJMP:
        return jump(operand, trail, step);
    default:
        step.flow = FLOW_BRANCH;
        return is_any_jump(instruction) ? step : (Step){FLOW_ON};
    }
}

static bool is_index(const Trail *trail, const cs_x86_op *operand)
{
    const x86_op_mem *one = &operand->mem, *other = &trail->compared.mem;
    if (operand->type == X86_OP_REG)
        return trail->indexes & bit_of(operand->reg);
    return trail->is_checked && operand->type == X86_OP_MEM && trail->compared.type == X86_OP_MEM &&
           one->base == other->base && one->base != X86_REG_RIP && one->index == other->index &&
           one->disp == other->disp && operand->size == trail->compared.size;
}

static void set_bit(unsigned *set, unsigned bit, bool is_set)
{
    *set = is_set ? *set | bit : *set & ~bit;
}

/* A move, or the computing of an address, into a register. */
static void follow_move(Trail *trail, unsigned id, const cs_x86_op *to, const cs_x86_op *from,
                        uint64_t address)
{
    unsigned bit = bit_of(to->reg);
    bool is_load = id != X86_INS_LEA && from->type == X86_OP_MEM;
    bool is_entry = is_load && id == X86_INS_MOVSXD && (trail->indexes & bit_of(from->mem.index));
    set_bit(&trail->indexes, bit, id != X86_INS_LEA && is_index(trail, from));
    set_bit(&trail->entries, bit, is_entry);
    set_bit(&trail->offsets, bit, id == X86_INS_MOVSXD);
    set_bit(&trail->just_given, bit, id == X86_INS_LEA && address);
    if (bit && id == X86_INS_LEA && address)
        trail->addresses[number_of(to->reg)] = address;
    else if (bit && is_load && from->mem.base != X86_REG_RSP && from->mem.base != X86_REG_RBP &&
             to->size == sizeof(uint64_t))
        trail->addresses[number_of(to->reg)] = 0;
}

/* The length of a table is known only if the very index was just compared, or masked. */
static void follow_switch(const cs_insn *instruction, Trail *trail, uint64_t address)
{
    const cs_x86 *detail = &instruction->detail->x86;
    const cs_x86_op *first = &detail->operands[0], *last = &detail->operands[detail->op_count > 1];
    unsigned id = instruction->id;
    bool is_move =
        id == X86_INS_MOV || id == X86_INS_MOVZX || id == X86_INS_MOVSXD || id == X86_INS_LEA;
    bool has_bound = last->type == X86_OP_IMM && (uint64_t)last->imm < MOST_CASES;
    if (is_move && first->type == X86_OP_REG) {
        if (!trail->is_checked && trail->compared.type == X86_OP_REG &&
            bit_of(trail->compared.reg) == bit_of(first->reg))
            trail->compared.type = X86_OP_INVALID;
        follow_move(trail, id, first, last, address);
    } else if (id == X86_INS_JA && trail->compared.type != X86_OP_INVALID && !trail->is_checked) {
        trail->is_checked = true;
        trail->indexes = trail->compared.type == X86_OP_REG ? bit_of(trail->compared.reg) : 0;
    } else if (id == X86_INS_CDQE) {
        trail->offsets |= bit_of(X86_REG_RAX);
    } else if (id == X86_INS_ADD && trail->sum) {
        trail->indexes &= ~bit_of(first->reg);
        trail->compared.type = X86_OP_INVALID;
    } else if (id != X86_INS_MOV || first->type != X86_OP_MEM ||
               trail->compared.type == X86_OP_MEM) {
        bool masks = id == X86_INS_AND && has_bound && first->type == X86_OP_REG &&
                     first->size >= sizeof(uint32_t);
        trail->compared = id == X86_INS_CMP && has_bound ? *first : (cs_x86_op){X86_OP_INVALID};
        trail->bound = (uint64_t)last->imm;
        trail->indexes = masks ? bit_of(first->reg) : 0;
        trail->is_checked = false;
        trail->entries = 0;
        trail->just_given = id == X86_INS_CMP || masks ? trail->just_given : 0;
    }
}

Step step_x86_64(const cs_insn *instruction, Trail *trail)
{
    const cs_x86 *detail = &instruction->detail->x86;
    const cs_x86_op *first = &detail->operands[0];
    const cs_x86_op *last = &detail->operands[detail->op_count > 1];
    uint64_t address =
        detail->op_count > 0 && last->type == X86_OP_MEM && last->mem.base == X86_REG_RIP
            ? instruction->address + instruction->size + (uint64_t)last->mem.disp
            : 0;
    Step step = flow(instruction, trail, address);
    step.mention =
        instruction->id == X86_INS_MOV && last->type == X86_OP_IMM ? (uint64_t)last->imm : address;
    step.is_prologue = instruction->id == X86_INS_ENDBR64 ||
                       (first->type == X86_OP_REG &&
                        (instruction->id == X86_INS_PUSH ||
                         (instruction->id == X86_INS_SUB && first->reg == X86_REG_RSP)));

    trail->sets_return = instruction->id == X86_INS_PUSH ||
                         (instruction->id == X86_INS_MOV && first->type == X86_OP_MEM &&
                          first->mem.base == X86_REG_RSP && first->mem.disp == 0);
    bool adds =
        instruction->id == X86_INS_ADD && first->type == X86_OP_REG && last->type == X86_OP_REG;
    trail->sum = adds ? first->reg : 0;
    trail->addend = adds ? last->reg : 0;
    follow_switch(instruction, trail, address);
    return step;
}

static DataPlace x86_64_place(const cs_x86_op *operand)
{
    if (operand->type == X86_OP_REG && operand->size == sizeof(uint64_t))
        return (DataPlace){DATA_IN_REGISTER, bit_of(operand->reg)};
    if (operand->type != X86_OP_MEM)
        return (DataPlace){DATA_NOWHERE};
    unsigned base = operand->mem.base;
    DataPlace place = {DATA_BY_POINTER, bit_of(base), operand->mem.disp};
    if (base == X86_REG_RSP || base == X86_REG_RBP)
        place.kind = DATA_ON_STACK;
    else if (base == X86_REG_RIP || base == X86_REG_INVALID)
        place.kind = DATA_STATIC;
    return place;
}

static DataFlow x86_64_data_flow(csh decoder, const cs_insn *instruction)
{
    const cs_x86 *detail = &instruction->detail->x86;
    const cs_x86_op *source = &detail->operands[1];
    DataFlow flow = {0};
    cs_regs read, written;
    uint8_t read_count = 0, written_count = 0;
    cs_regs_access(decoder, instruction, read, &read_count, written, &written_count);
    for (unsigned i = 0; i < written_count; i++)
        flow.writes |= bit_of(written[i]);
    if (detail->op_count != 2)
        return flow;
    DataPlace to = x86_64_place(detail->operands), from = x86_64_place(source);
    unsigned id = instruction->id;
    if (id == X86_INS_TEST || id == X86_INS_CMP)
        return (DataFlow){.examines = to.base};
    if (id == X86_INS_LEA && from.kind != DATA_STATIC)
        from = (DataPlace){DATA_IN_REGISTER, from.base};
    if ((id == X86_INS_ADD || id == X86_INS_SUB || id == X86_INS_AND) && source->type == X86_OP_IMM)
        flow.copies[flow.copy_count++] = (DataCopy){to, to};
    else if (id == X86_INS_MOV || id == X86_INS_LEA ||
             g_str_has_prefix(instruction->mnemonic, "cmov"))
        flow.copies[flow.copy_count++] = (DataCopy){to, from};
    if (to.kind == DATA_BY_POINTER || from.kind == DATA_BY_POINTER)
        flow.examines = to.kind == DATA_BY_POINTER ? to.base : from.base;
    return flow;
}

/* In the order of number_of(): rax; rdi; and rbx, rbp and r12 to r15. */
const CallingConvention x86_64_calls = {1U << 0, 1U << 7, 0xf028, x86_64_data_flow};
