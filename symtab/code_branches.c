/* Decodes functions into their calls and their jumps out. */
#include "code_private.h"

#include <pthread.h>
#include <string.h>

enum {
    LARGEST_FUNCTION = 16 << 20,
    LONGEST_STUB = 20,
};

/* A stretch of instructions that is being decoded. */
typedef struct {
    Code *code;
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* of the next instruction */
    Trail trail;
    Step step;      /* of the last one */
    Flow last;      /* of the last that was no padding */
    bool is_broken; /* the code cannot be read, or an instruction does not decode */
} InstructionRun;

/* Capstone 4 fills and sorts static tables when they are first used, with no lock. */
static void warm_up_capstone(void)
{
    static const uint8_t x86_64[] = {0x48, 0x01, 0xd0, 0xec, 0x48, 0x87, 0xc0};
    csh decoder = 0;
    cs_insn *instructions = NULL;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        return;
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    size_t count = cs_disasm(decoder, x86_64, sizeof x86_64, 0, 0, &instructions);
    cs_free(instructions, count);
    cs_close(&decoder);
}

static InstructionRun run_open(Code *code, Bounds bounds)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    bool is_x86 = code_is_x86_64(code);
    uint64_t size = bounds.end - bounds.start;
    if (!object_is_decodable(code->reader->object) || size > LARGEST_FUNCTION)
        return (InstructionRun){.is_broken = true};
    pthread_once(&once, warm_up_capstone);
    if (!code->decoder && cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
                                  is_x86 ? CS_MODE_64 : CS_MODE_ARM, &code->decoder) == CS_ERR_OK) {
        cs_option(code->decoder, CS_OPT_DETAIL, CS_OPT_ON);
        code->instruction = cs_malloc(code->decoder);
    }
    const uint8_t *bytes = reader_bytes(code->reader, bounds.start, size);
    return (InstructionRun){code, bytes, size, bounds.start,
                            .is_broken = !code->instruction || !bytes};
}

/* Capstone 4 lacks rdsspq and incsspq. _Unwind_Resume has both, and every cleanup calls that. */
static bool skip_shadow_stack(InstructionRun *run)
{
    static const uint8_t forms[][5] = {{0xf3, 0x48, 0x0f, 0x1e, 0xc8},
                                       {0xf3, 0x48, 0x0f, 0xae, 0xe8}};
    uint8_t bytes[sizeof *forms];
    if (run->size < sizeof bytes)
        return false;
    memcpy(bytes, run->bytes, sizeof bytes);
    bytes[1] &= 0xfe; /* the lowest bits of these two name the register */
    bytes[4] &= 0xf8;
    if (memcmp(bytes, forms[0], sizeof bytes) != 0 && memcmp(bytes, forms[1], sizeof bytes) != 0)
        return false;
    *run = (InstructionRun){run->code, run->bytes + sizeof bytes, run->size - sizeof bytes,
                            run->address + sizeof bytes};
    return true;
}

/* Decodes the next instruction. False at the end, or once the run is broken. */
static bool run_next(InstructionRun *run)
{
    Code *code = run->code;
    if (run->is_broken || run->size == 0)
        return false;
    if (cs_disasm_iter(code->decoder, &run->bytes, &run->size, &run->address, code->instruction))
        run->step =
            (code_is_x86_64(code) ? step_x86_64 : step_aarch64)(code->instruction, &run->trail);
    else if (!code_is_x86_64(code) || !skip_shadow_stack(run))
        run->is_broken = true;
    if (run->step.flow != FLOW_PADDING)
        run->last = run->step.flow;
    return !run->is_broken;
}

bool code_read_stub(Code *code, uint64_t address, Branch *jump)
{
    g_autoptr(GArray) symbols = code_symbols_at(code, address);
    if (symbols->len > 0)
        return false;
    uint64_t room = elf_file_rest_of_segment(code_file(code), address).size;
    InstructionRun run = run_open(code, (Bounds){address, address + MIN(room, LONGEST_STUB)});
    while (run.step.flow == FLOW_ON && run_next(&run))
        continue;
    *jump = (Branch){.site = run.address - 1};
    return run.step.flow == FLOW_JUMP && run.step.slot && code_read_slot(code, run.step.slot, jump);
}

/* Assembly may run on into the next function. A last call is one that does not return. */
static bool runs_on(const InstructionRun *run)
{
    return run->last == FLOW_ON || run->last == FLOW_BRANCH;
}

const char *code_read_branches(Code *code, Bounds bounds, GArray *branches)
{
    InstructionRun run = run_open(code, bounds);
    if (run.is_broken)
        return object_is_decodable(code->reader->object) ? "its code cannot be read"
                                                         : "its machine's code is not decoded";
    g_autoptr(GArray) mentions = ARRAY_OF(uint64_t, NULL);
    uint64_t unchecked_switch = 0;
    bool has_label = false, has_switch_by_label = false;
    while (run_next(&run)) {
        Step step = run.step;
        Branch branch = {run.address - 1, step.target, .is_call = step.flow == FLOW_CALL};
        has_label |= step.mention != bounds.start && bounds_hold(bounds, step.mention);
        if (step.mention)
            g_array_append_val(mentions, step.mention);
        if (step.flow == FLOW_SWITCH && !step.table)
            has_switch_by_label = true;
        else if (step.flow == FLOW_SWITCH && step.entries == 0)
            unchecked_switch = branch.site;
        else if (step.flow == FLOW_SWITCH)
            add_checked_cases(code, bounds, &step, branch.site, branches);
        if (step.flow != FLOW_CALL && step.flow != FLOW_JUMP && step.flow != FLOW_BRANCH)
            continue;
        if (branch.is_call && bounds_hold(bounds, step.target) && step.target != bounds.start)
            return "it calls into its own body, as a retpoline does";
        if (step.slot)
            code_read_slot(code, step.slot, &branch);
        if (branch.is_call || !bounds_hold(bounds, step.target))
            g_array_append_val(branches, branch);
    }
    if (run.is_broken)
        return "an instruction of it does not decode";
    if (unchecked_switch)
        add_unchecked_cases(code, bounds, mentions, unchecked_switch, branches);
    if (runs_on(&run))
        g_array_append_val(branches, ((Branch){bounds.end - 1, bounds.end}));
    /* The unwinder may enter a part that was split from the function, with no jump to show it. */
    g_autoptr(GArray) parts = code_parts_of(code, bounds);
    FOR_EACH (const uint64_t, start, parts)
        g_array_append_val(branches, ((Branch){bounds.end - 1, *start}));
    /* A coroutine's first frame returns to such a label, which never called it. */
    return has_label && !has_switch_by_label ? "it takes the address of its own code" : NULL;
}

bool code_may_call(Code *code, Bounds bounds)
{
    InstructionRun run = run_open(code, bounds);
    while (run_next(&run))
        if (run.step.flow == FLOW_CALL)
            return true;
    return run.is_broken;
}

/* The flags of the loaded section that holds the address; 0 if none does. */
static uint64_t section_flags_at(const Code *code, uint64_t address)
{
    FOR_EACH (const Section, section, address ? code_file(code)->sections : NULL)
        if ((section->header.sh_flags & SHF_ALLOC) &&
            address - section->header.sh_addr < section->header.sh_size)
            return section->header.sh_flags;
    return 0;
}

/* An address that the instruction names tells; of any other value, only its width does. */
static bool loads_pointer_argument(Code *code, const Step *step)
{
    static const char *const wide[] = {"rdi", "rsi", "rdx", "rcx", "r8", "r9", "x0", "x1",
                                       "x2",  "x3",  "x4",  "x5",  "x6", "x7", "x8", NULL};
    static const char *const narrow[] = {"edi", "esi", "edx", "ecx", "r8d", "r9d", NULL};
    cs_regs read, written;
    uint8_t reads = 0, writes = 0;
    if (cs_regs_access(code->decoder, code->instruction, read, &reads, written, &writes))
        return true;
    for (unsigned i = 0; i < writes; i++) {
        const char *name = cs_reg_name(code->decoder, written[i]) ?: "";
        bool is_wide = g_strv_contains(wide, name);
        if (!is_wide && !g_strv_contains(narrow, name))
            continue;
        uint64_t flags = section_flags_at(code, step->mention);
        if (flags ? flags & SHF_WRITE : is_wide)
            return true;
    }
    return false;
}

bool code_may_pass_pointer(Code *code, Bounds bounds)
{
    InstructionRun run = run_open(code, bounds);
    while (run_next(&run))
        if (loads_pointer_argument(code, &run.step))
            return true;
    return run.is_broken;
}

bool code_may_jump_into(Code *code, Bounds bounds, Bounds target)
{
    InstructionRun run = run_open(code, bounds);
    while (run_next(&run))
        if ((run.step.flow == FLOW_JUMP || run.step.flow == FLOW_BRANCH) &&
            bounds_hold(target, run.step.target))
            return true;
    return run.is_broken || (runs_on(&run) && bounds_hold(target, bounds.end));
}

uint64_t code_decode_one(Code *code, Bounds bounds, Step *step)
{
    InstructionRun run = run_open(code, bounds);
    if (!run_next(&run))
        return 0;
    *step = run.step;
    return run.address;
}

bool code_opens_frame(Code *code, Bounds bounds)
{
    InstructionRun run = run_open(code, bounds);
    return run_next(&run) && run.step.is_prologue;
}

uint64_t code_end_of_run(Code *code, Bounds bounds)
{
    for (InstructionRun run = run_open(code, bounds); run_next(&run);)
        if (run.step.flow == FLOW_JUMP || run.step.flow == FLOW_ENDS)
            return run.address;
    return bounds.end;
}

/* A small constant may lie within the code of an object that is linked at 0. */
static bool stands_for_function(Code *code, uint64_t address)
{
    const Slot *slot = g_hash_table_lookup(code_slots(code), GSIZE_TO_POINTER(address));
    Bounds function;
    return slot ? slot->holds_function
                : code_find_bounds(code, address, &function) && function.start == address;
}

bool code_takes_function_address(Code *code, Bounds bounds)
{
    for (InstructionRun run = run_open(code, bounds); run_next(&run);)
        if (run.step.mention && run.step.flow == FLOW_ON &&
            stands_for_function(code, run.step.mention))
            return true;
    return false;
}

static void add_string_at(const Code *code, uint64_t address, GPtrArray *strings)
{
    Section rest = elf_file_rest_of_segment(code_file(code), address);
    char *text = address && rest.size > 0 ? elf_file_string_at(code_file(code), rest.offset) : NULL;
    if (text)
        g_ptr_array_add(strings, text);
}

GPtrArray *code_read_strings(Code *code, Bounds bounds)
{
    GPtrArray *strings = g_ptr_array_new_with_free_func(g_free);
    for (InstructionRun run = run_open(code, bounds); run_next(&run);) {
        if (!run.step.mention)
            continue;
        add_string_at(code, run.step.mention, strings);
        add_string_at(code, code_read_pointer(code, run.step.mention), strings);
    }
    return strings;
}
