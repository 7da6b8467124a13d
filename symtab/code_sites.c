/* Finds a few kinds of instruction by their encodings, which is far faster than decoding. */
#include "code_private.h"

enum {
    SHORTEST_STUB = 8,
    /* Of AArch64. */
    WORD_BYTES = 4,
    REGISTER_COUNT = 32,
    PAGE_BITS = 12,
};

static bool holds_stubs(const Section *section)
{
    return g_str_has_prefix(section->name, ".plt");
}

/* Shows the scanner for its machine all code but the stubs. False if not all of it was shown. */
static bool scan_code(Code *code, StretchVisitor x86_64, StretchVisitor aarch64, void *data)
{
    bool is_x86 = code_is_x86_64(code);
    /* Each piece of x86 code has one byte before its first opcode, and four after its last. */
    size_t overlap = is_x86 ? 1 + sizeof(int32_t) : 0;
    FOR_EACH (const Section, section, code_file(code)->sections)
        if (section->is_code && !holds_stubs(section) &&
            !reader_each_stretch(code->reader, section, overlap, is_x86 ? x86_64 : aarch64, data))
            return false;
    return true;
}

/* ---- Calls ---- */

typedef struct {
    Code *code;
    TargetFilter is_wanted;
    CallSiteVisitor visit;
    void *data;
    bool only_jumps_to_imports;
    GHashTable *names; /* the address of a wanted function, stub or slot to its name */
    uint64_t lowest, highest;
} SiteSearch;

static void offer(SiteSearch *search, uint64_t address, const char *name)
{
    if (!name || !search->is_wanted(name, search->data))
        return;
    g_hash_table_insert(search->names, GSIZE_TO_POINTER(address), (void *)name);
    search->lowest = MIN(search->lowest, address);
    search->highest = MAX(search->highest, address);
}

static void offer_stubs(SiteSearch *search, Bounds stubs)
{
    Branch jump;
    for (uint64_t at = stubs.start; at < stubs.end; at += SHORTEST_STUB)
        if (code_read_stub(search->code, at, &jump))
            offer(search, at, jump.import);
}

static void try_target(const SiteSearch *search, uint64_t site, uint64_t target)
{
    const char *name = target >= search->lowest && target <= search->highest
                           ? g_hash_table_lookup(search->names, GSIZE_TO_POINTER(target))
                           : NULL;
    if (name)
        search->visit(site, name, search->data);
}

static bool find_x86_64_calls(const uint8_t *code, Bounds bounds, void *data)
{
    const SiteSearch *search = data;
    for (uint64_t at = 1; at + 1 + sizeof(int32_t) <= bounds.end - bounds.start; at++)
        if (x86_64_ends_long_jump(code[at - 1], code[at]) ||
            (!search->only_jumps_to_imports && x86_64_ends_call(code[at - 1], code[at])))
            try_target(search, bounds.start + at,
                       bounds.start + at + 1 + sizeof(int32_t) + read_le32(code + at + 1));
    return true;
}

static bool find_aarch64_calls(const uint8_t *code, Bounds bounds, void *data)
{
    const SiteSearch *search = data;
    enum {
        OPCODE_MASK = 0x7c000000,
        BRANCH = 0x14000000, /* b and bl */
        OPCODE_BITS = 6,
        LINK_BIT = 31,
    };
    for (uint64_t at = 0; at + WORD_BYTES <= bounds.end - bounds.start; at += WORD_BYTES) {
        uint32_t word = (uint32_t)read_le32(code + at);
        int64_t words = (int32_t)(word << OPCODE_BITS) >> OPCODE_BITS;
        if ((word & OPCODE_MASK) == BRANCH && !(search->only_jumps_to_imports && word >> LINK_BIT))
            try_target(search, bounds.start + at, bounds.start + at + words * WORD_BYTES);
    }
    return true;
}

static void each_site(SiteSearch search)
{
    Code *code = search.code;
    if (!object_is_decodable(code->reader->object))
        return;
    g_autoptr(GHashTable) names = search.names = g_hash_table_new(NULL, NULL);
    search.lowest = UINT64_MAX;
    FOR_EACH (const Symbol, symbol, search.only_jumps_to_imports ? NULL : code_symbols(code))
        offer(&search, symbol->address, symbol->name);
    FOR_EACH_ENTRY (void, address, const Slot, slot, code_slots(code))
        offer(&search, GPOINTER_TO_SIZE(address), slot->import);
    if (g_hash_table_size(names) == 0)
        return;
    FOR_EACH (const Section, section, code_file(code)->sections)
        if (holds_stubs(section))
            offer_stubs(&search, section->bounds);
    scan_code(code, find_x86_64_calls, find_aarch64_calls, &search);
}

void code_each_call_site(Code *code, TargetFilter wanted, CallSiteVisitor visit, void *data)
{
    each_site((SiteSearch){code, wanted, visit, data});
}

static bool is_any(const char *name G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return true;
}

static void add_name(uint64_t site G_GNUC_UNUSED, const char *name, void *names)
{
    g_hash_table_add(names, (char *)name);
}

GHashTable *code_imports_jumped_to(Code *code)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    each_site((SiteSearch){code, is_any, add_name, names, .only_jumps_to_imports = true});
    return names;
}

/* ---- The loader's tables ---- */

typedef struct {
    Code *code;
    Bounds header, dynamic, slots;
    bool is_at_fixed_address;
} LoaderTables;

/*
 * Start-up code, which has no unwind entry, names the end of what may lie just before the slots.
 * An address that is not aligned was read from an instruction that goes on after it.
 */
static bool means_tables(const LoaderTables *tables, uint64_t site, uint64_t address)
{
    return address % sizeof address == 0 &&
           (bounds_hold(tables->header, address) || bounds_hold(tables->dynamic, address) ||
            bounds_hold(tables->slots, address)) &&
           (address != tables->slots.start || code_has_unwind_entry(tables->code, site));
}

static bool x86_64_avoids_tables(const uint8_t *code, Bounds bounds, void *data)
{
    const LoaderTables *tables = data;
    for (uint64_t at = 0; at + 1 + sizeof(int32_t) <= bounds.end - bounds.start; at++) {
        int32_t number = read_le32(code + at + 1);
        uint64_t end = bounds.start + at + 1 + sizeof number;
        if ((x86_64_is_relative_operand(code[at]) && means_tables(tables, end - 1, end + number)) ||
            (tables->is_at_fixed_address && (uint32_t)number == tables->dynamic.start))
            return false;
    }
    return true;
}

/* An address is made of a page, by adrp, and an offset that is added to it soon after. */
static bool aarch64_avoids_tables(const uint8_t *code, Bounds bounds, void *tables)
{
    enum {
        ADRP_MASK = 0x9f,
        ADRP = 0x90,
        ADD = 0x91,
        SOON_BYTES = 32,
    };
    uint64_t pages[REGISTER_COUNT] = {0}, good_until[REGISTER_COUNT] = {0};
    for (uint64_t at = bounds.start; at + WORD_BYTES <= bounds.end; at += WORD_BYTES) {
        uint32_t word = (uint32_t)read_le32(code + (at - bounds.start));
        unsigned opcode = word >> 24, to = word % REGISTER_COUNT,
                 from = (word >> 5) % REGISTER_COUNT;
        if (opcode == ADD && at < good_until[from] &&
            means_tables(tables, at, pages[from] + (word >> 10 & 0xfff)))
            return false;
        good_until[to] = (opcode & ADRP_MASK) == ADRP ? at + SOON_BYTES : 0;
        /* The distance in pages: 19 high bits with a sign, and two low ones. */
        int64_t distance = (int64_t)((int32_t)(word << 8) >> 13) * 4 + (word >> 29 & 3);
        pages[to] = ((at >> PAGE_BITS) + (uint64_t)distance) << PAGE_BITS;
    }
    return true;
}

/* In a relocation or in place. The linker puts one such pointer at the start of the GOT. */
static bool data_points_to_dynamic(Code *code, uint64_t dynamic, uint64_t plt_got)
{
    FOR_EACH (const Section, section, code_file(code)->sections) {
        bool may_point =
            (section->header.sh_flags & SHF_WRITE) || section->header.sh_type == SHT_RELA;
        const uint8_t *bytes =
            section->is_data && may_point
                ? reader_bytes(code->reader, section->bounds.start, section->size)
                : NULL;
        bool is_got = section->bounds.start == plt_got ||
                      (!code_is_x86_64(code) && g_str_equal(section->name, ".got"));
        for (uint64_t at = is_got ? sizeof at : -section->bounds.start % sizeof at;
             bytes && at + sizeof at <= section->size; at += sizeof at)
            if (read_le64(bytes + at) == dynamic)
                return true;
    }
    return false;
}

bool code_refers_to_loader_tables(Code *code)
{
    enum {
        RESERVED_SLOTS = 3 /* for the dynamic section, the link map and the lazy binder */
    };
    const ElfFile *file = code_file(code);
    const GElf_Phdr *first = elf_file_segment_of_type(file, PT_LOAD);
    const GElf_Phdr *dynamic = elf_file_segment_of_type(file, PT_DYNAMIC);
    if (!first || !dynamic || !object_is_decodable(code->reader->object))
        return false;
    uint64_t got = elf_file_dynamic_value(file, DT_PLTGOT);
    uint64_t slots =
        RESERVED_SLOTS + elf_file_dynamic_value(file, DT_PLTRELSZ) / sizeof(Elf64_Rela);
    LoaderTables tables = {
        .code = code,
        .header = {first->p_vaddr, first->p_vaddr + sizeof(Elf64_Ehdr)},
        .dynamic = {dynamic->p_vaddr, dynamic->p_vaddr + dynamic->p_memsz},
        .slots = {got, got ? got + slots * sizeof(uint64_t) : 0},
        .is_at_fixed_address = file->header.e_type == ET_EXEC,
    };
    return data_points_to_dynamic(code, dynamic->p_vaddr, got) ||
           !scan_code(code, x86_64_avoids_tables, aarch64_avoids_tables, &tables);
}
