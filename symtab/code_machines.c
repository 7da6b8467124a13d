/* What an instruction of each machine does to the flow of control. */
#include "code_private.h"

enum {
    LONGEST_SWITCH_PRELUDE = 64, /* bytes from the check of the index to the jump */
    MOST_CASES = 4096,
};

static bool is_in_group(const cs_insn *instruction, unsigned group)
{
    return memchr(instruction->detail->groups, (int)group, instruction->detail->groups_count);
}

/* Position-independent code adds a table's entry to the table's address, and jumps to the sum. */
static Step x86_64_indirect_jump(const cs_insn *instruction, const Trail *trail, unsigned target)
{
    bool is_switch = trail->sum == target && trail->addresses[trail->addend % MOST_REGISTERS] &&
                     instruction->address - trail->bound_at <= LONGEST_SWITCH_PRELUDE &&
                     trail->bound < MOST_CASES;
    if (!is_switch)
        return (Step){FLOW_JUMP};
    return (Step){FLOW_SWITCH, .table = trail->addresses[trail->addend % MOST_REGISTERS],
                  .entries = (unsigned)trail->bound + 1};
}

static Step x86_64_flow(const cs_insn *instruction, const Trail *trail, uint64_t address)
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
        step.flow = FLOW_JUMP;
        return operand->type == X86_OP_REG ? x86_64_indirect_jump(instruction, trail, operand->reg)
                                           : step;
    default:
        step.flow = FLOW_BRANCH;
        return is_in_group(instruction, CS_GRP_JUMP) ? step : (Step){FLOW_ON};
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
    Step step = x86_64_flow(instruction, trail, address);
    step.mention =
        instruction->id == X86_INS_MOV && last->type == X86_OP_IMM ? (uint64_t)last->imm : address;

    trail->sets_return = instruction->id == X86_INS_PUSH ||
                         (instruction->id == X86_INS_MOV && first->type == X86_OP_MEM &&
                          first->mem.base == X86_REG_RSP && first->mem.disp == 0);
    bool adds =
        instruction->id == X86_INS_ADD && first->type == X86_OP_REG && last->type == X86_OP_REG;
    trail->sum = adds ? first->reg : 0;
    trail->addend = adds ? last->reg : 0;
    if (instruction->id == X86_INS_LEA && address)
        trail->addresses[first->reg % MOST_REGISTERS] = address;
    if (instruction->id == X86_INS_CMP && last->type == X86_OP_IMM) {
        trail->bound = (uint64_t)last->imm;
        trail->bound_at = instruction->address;
    }
    return step;
}

static Step aarch64_flow(const cs_insn *instruction, const Trail *trail)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[MAX(detail->op_count, 1) - 1];
    bool is_register = detail->op_count > 0 && last->type == ARM64_OP_REG;
    Step step = {.target = last->type == ARM64_OP_IMM ? (uint64_t)last->imm : 0,
                 .slot = is_register && last->reg == trail->loaded ? trail->slot : 0};
    const char *name = instruction->mnemonic;
    /* By name, since the forms with pointer authentication have no numbers in Capstone 4. */
    if (g_str_has_prefix(name, "ret") || strcmp(name, "brk") == 0)
        return (Step){FLOW_ENDS};
    if (strcmp(name, "nop") == 0)
        return (Step){FLOW_PADDING};
    if (strcmp(name, "bl") == 0 || g_str_has_prefix(name, "blr"))
        step.flow = FLOW_CALL;
    else if (strcmp(name, "br") == 0 && is_register && trail->sum == last->reg)
        return (Step){FLOW_SWITCH};
    else if (strcmp(name, "b") == 0 || strcmp(name, "br") == 0 || g_str_has_prefix(name, "bra"))
        step.flow = FLOW_JUMP;
    else if (is_in_group(instruction, CS_GRP_JUMP))
        step.flow = FLOW_BRANCH;
    return step;
}

Step step_aarch64(const cs_insn *instruction, Trail *trail)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *operands = detail->operands;
    Step step = aarch64_flow(instruction, trail);

    /* A switch adds a scaled offset to a label. A stub loads from a page that it just named. */
    bool adds = instruction->id == ARM64_INS_ADD && detail->op_count == 3;
    bool follows_page = trail->addend && instruction->id == ARM64_INS_LDR &&
                        detail->op_count == 2 && operands[1].type == ARM64_OP_MEM &&
                        operands[1].mem.base == trail->addend;
    trail->sum = adds && operands[2].type == ARM64_OP_REG && operands[2].shift.value == 2
                     ? operands[0].reg
                     : 0;
    bool loads = instruction->id == ARM64_INS_LDR && detail->op_count == 2 &&
                 operands[1].type == ARM64_OP_MEM;
    if (adds && operands[2].type == ARM64_OP_IMM)
        step.mention = trail->addresses[0] + (uint64_t)operands[2].imm;
    else if (loads || instruction->id == ARM64_INS_ADR)
        step.mention = loads ? trail->addresses[0] + (uint64_t)operands[1].mem.disp
                             : (uint64_t)operands[1].imm;
    if (follows_page) {
        trail->loaded = operands[0].reg;
        trail->slot = trail->addresses[0] + (uint64_t)operands[1].mem.disp;
    } else if (!adds || operands[0].reg == trail->loaded) {
        trail->loaded = 0;
    }
    trail->addend = instruction->id == ARM64_INS_ADRP ? operands[0].reg : 0;
    if (trail->addend)
        trail->addresses[0] = (uint64_t)operands[1].imm;
    return step;
}
