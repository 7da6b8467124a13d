/* Follows the pointer that a call returns through its caller's registers and stack slots. */
#include "code_private.h"

enum {
    LONGEST_FOLLOW = 400, /* instructions; a wrapper has returned its block long before */
    MOST_SLOTS = 4,       /* of the stack that hold it at once */
};

/* Where the pointer is, before one instruction. Each set has a bit for each register. */
typedef struct {
    uint64_t address;
    uint32_t holders;
    uint32_t globals; /* hold the address of static data */
    DataPlace slots[MOST_SLOTS];
} Holding;

typedef struct {
    Code *code;
    const CallingConvention *convention;
    GArray *uses; /* may be NULL */
    unsigned found;
} ResultTrace;

static DataPlace *find_slot(Holding *holding, DataPlace place)
{
    for (DataPlace *slot = holding->slots; slot < holding->slots + MOST_SLOTS; slot++)
        if (slot->kind == place.kind && slot->base == place.base && slot->offset == place.offset)
            return slot;
    return NULL;
}

static bool holds(Holding *holding, DataPlace place)
{
    return place.kind == DATA_IN_REGISTER
               ? holding->holders & place.base
               : place.kind == DATA_ON_STACK && find_slot(holding, place);
}

static void note_use(ResultTrace *trace, const Holding *holding, unsigned use)
{
    trace->found |= use;
    if (trace->uses)
        g_array_append_val(trace->uses, holding->address);
}

static void follow_copy(ResultTrace *trace, Holding *before, DataCopy copy, Holding *after)
{
    bool is_held = holds(before, copy.from);
    trace->found |= is_held && copy.from.kind == DATA_IN_REGISTER ? RESULT_TAKEN : 0;
    if (copy.to.kind == DATA_IN_REGISTER) {
        bool is_global = copy.from.kind == DATA_STATIC ||
                         (copy.from.kind != DATA_ON_STACK && (before->globals & copy.from.base));
        after->holders |= is_held ? copy.to.base : 0;
        after->globals |= is_global ? copy.to.base : 0;
    } else if (copy.to.kind == DATA_ON_STACK) {
        DataPlace *slot = find_slot(after, copy.to) ?: find_slot(after, (DataPlace){0});
        if (slot)
            *slot = is_held ? copy.to : (DataPlace){0};
    } else if (is_held && !(before->holders & copy.to.base)) {
        bool is_kept = copy.to.kind == DATA_STATIC || (before->globals & copy.to.base);
        note_use(trace, before, is_kept ? RESULT_KEPT : RESULT_STORED);
    }
}

/* Compilers know that these return their first argument, and keep no other copy of it. */
static bool returns_its_argument(Code *code, Step step)
{
    static const char *const names[] = {"memset", "memcpy", "memmove", "strcpy", "strncpy"};
    Branch branch = {0};
    if (!(step.slot ? code_read_slot(code, step.slot, &branch)
                    : step.target && code_read_stub(code, step.target, &branch)))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && branch.import; i++)
        if (g_str_has_prefix(branch.import + strspn(branch.import, "_"), names[i]))
            return true;
    return false;
}

static void follow_call(ResultTrace *trace, Step step, Holding *holding)
{
    const CallingConvention *convention = trace->convention;
    bool is_passed = holding->holders & convention->first_argument;
    if (is_passed)
        note_use(trace, holding, 0);
    holding->holders &= convention->preserved;
    holding->globals &= convention->preserved;
    if (is_passed && returns_its_argument(trace->code, step))
        holding->holders |= convention->result;
}

static void follow_data(ResultTrace *trace, const DataFlow *flow, Holding *holding)
{
    Holding after = *holding;
    after.holders &= ~flow->writes;
    after.globals &= ~flow->writes;
    if (holding->holders & flow->examines)
        note_use(trace, holding, RESULT_TAKEN);
    for (unsigned i = 0; i < flow->copy_count; i++)
        follow_copy(trace, holding, flow->copies[i], &after);
    *holding = after;
}

/* Takes one instruction, and appends the Holdings of those that can come next. */
static void follow_instruction(ResultTrace *trace, Bounds function, Holding holding, GArray *next)
{
    Code *code = trace->code;
    Step step;
    uint64_t end = code_decode_one(code, (Bounds){holding.address, function.end}, &step);
    if (!end)
        return;
    bool is_return = g_str_has_prefix(code->instruction->mnemonic, "ret");
    bool is_tail_call = step.flow == FLOW_JUMP && !bounds_hold(function, step.target);
    if (step.flow == FLOW_CALL || is_tail_call) {
        follow_call(trace, step, &holding);
    } else if (step.flow != FLOW_ENDS) {
        DataFlow flow = trace->convention->read_flow(code->decoder, code->instruction);
        follow_data(trace, &flow, &holding);
    }
    if ((is_return || is_tail_call) && (holding.holders & trace->convention->result))
        trace->found |= RESULT_RETURNED;
    holding.address = step.target;
    if ((step.flow == FLOW_JUMP || step.flow == FLOW_BRANCH) && bounds_hold(function, step.target))
        g_array_append_val(next, holding);
    holding.address = end;
    if (step.flow != FLOW_JUMP && step.flow != FLOW_ENDS && step.flow != FLOW_SWITCH)
        g_array_append_val(next, holding);
}

/* Goes all ways from `start`, or until one comes to `goal`. Returns what is held there. */
static Holding follow_paths(ResultTrace *trace, Bounds function, Holding start, uint64_t goal)
{
    g_autoptr(GArray) next = ARRAY_OF(Holding, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* by offset: 1, and its holders */
    g_array_append_val(next, start);
    for (unsigned i = 0; i < next->len && g_hash_table_size(seen) < LONGEST_FOLLOW; i++) {
        Holding holding = g_array_index(next, Holding, i);
        if (holding.address == goal)
            return holding;
        void *offset = GSIZE_TO_POINTER(holding.address - function.start);
        size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, offset));
        size_t all = known | (size_t)holding.holders << 1 | 1;
        if (all == known || !bounds_hold(function, holding.address))
            continue;
        g_hash_table_insert(seen, offset, GSIZE_TO_POINTER(all));
        follow_instruction(trace, function, holding, next);
    }
    return (Holding){goal};
}

unsigned code_follow_result(Code *code, Bounds function, uint64_t site, GArray *uses)
{
    ResultTrace trace = {code, code_is_x86_64(code) ? &x86_64_calls : &aarch64_calls, uses};
    /* The address of the variable that is to keep it may be loaded before the call. */
    Holding start = follow_paths(&trace, function, (Holding){function.start}, site + 1);
    start.holders = trace.convention->result;
    follow_paths(&trace, function, start, UINT64_MAX);
    return trace.found;
}
