/* What an AArch64 instruction does to the flow of control, and to pointers. */
#include "code_private.h"

/* Capstone 6 has the old names of the types in an enum of their own. */
static bool is_of_type(const cs_arm64_op *operand, int type)
{
    return (int)operand->type == type;
}

static Step aarch64_flow(const cs_insn *instruction, const Trail *trail)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[MAX(detail->op_count, 1) - 1];
    bool is_register = detail->op_count > 0 && is_of_type(last, ARM64_OP_REG);
    Step step = {.target = is_of_type(last, ARM64_OP_IMM) ? (uint64_t)last->imm : 0,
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
    else if (is_any_jump(instruction))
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
                        detail->op_count == 2 && is_of_type(&operands[1], ARM64_OP_MEM) &&
                        operands[1].mem.base == trail->addend;
    trail->sum = adds && is_of_type(&operands[2], ARM64_OP_REG) && operands[2].shift.value == 2
                     ? operands[0].reg
                     : 0;
    bool loads = instruction->id == ARM64_INS_LDR && detail->op_count == 2 &&
                 is_of_type(&operands[1], ARM64_OP_MEM);
    if (adds && is_of_type(&operands[2], ARM64_OP_IMM))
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

/* Of x0 to x28, or with `is_wide` false also of their low halves; 0 for any other. */
static uint32_t aarch64_bit(csh decoder, unsigned reg, bool is_wide)
{
    const char *name = cs_reg_name(decoder, reg) ?: "";
    bool is_general = (*name == 'x' || (*name == 'w' && !is_wide)) && g_ascii_isdigit(name[1]);
    return is_general ? 1U << g_ascii_strtoull(name + 1, NULL, 10) : 0;
}

static DataPlace aarch64_place(csh decoder, const cs_arm64_op *operand)
{
    if (is_of_type(operand, ARM64_OP_REG))
        return (DataPlace){DATA_IN_REGISTER, aarch64_bit(decoder, operand->reg, true)};
    if (!is_of_type(operand, ARM64_OP_MEM))
        return (DataPlace){DATA_NOWHERE};
    unsigned base = operand->mem.base;
    if (base == ARM64_REG_SP || base == ARM64_REG_FP)
        return (DataPlace){DATA_ON_STACK, base == ARM64_REG_FP, operand->mem.disp};
    return (DataPlace){DATA_BY_POINTER, aarch64_bit(decoder, base, true), operand->mem.disp};
}

static DataFlow aarch64_data_flow(csh decoder, const cs_insn *instruction)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *operands = detail->operands;
    const char *name = instruction->mnemonic;
    if (detail->op_count < 2)
        return (DataFlow){0};
    DataPlace first = aarch64_place(decoder, operands);
    if (is_any_jump(instruction) || g_str_equal(name, "cmp") || g_str_equal(name, "tst"))
        return (DataFlow){.examines = first.base};
    bool is_store = g_str_has_prefix(name, "st");
    unsigned count = g_str_equal(name, "stp") || g_str_equal(name, "ldp") ? 2 : 1;
    DataPlace other = aarch64_place(decoder, &operands[count]);
    DataFlow flow = {.examines = other.kind == DATA_BY_POINTER ? other.base : 0};
    if (g_str_equal(name, "adrp"))
        other.kind = DATA_STATIC;
    bool copies = other.kind > DATA_IN_REGISTER || g_str_equal(name, "mov") ||
                  g_str_equal(name, "add") || g_str_equal(name, "and");
    for (unsigned i = 0; i < count; i++, other.offset += sizeof(uint64_t)) {
        DataPlace own = aarch64_place(decoder, &operands[i]);
        if (!is_store && is_of_type(&operands[i], ARM64_OP_REG))
            flow.writes |= aarch64_bit(decoder, operands[i].reg, false);
        if (copies)
            flow.copies[flow.copy_count++] =
                is_store ? (DataCopy){other, own} : (DataCopy){own, other};
    }
    return flow;
}

/* x0, twice; and x19 to x28. */
const CallingConvention aarch64_calls = {1U << 0, 1U << 0, 0x1ff80000, aarch64_data_flow};
