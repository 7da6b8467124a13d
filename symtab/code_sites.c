/* Finds all the calls to a few functions, far faster than decoding the object would. */
#include "code_private.h"

typedef struct {
    Code *code;
    GHashTable *names; /* the address of a wanted function, stub or slot to its name */
    uint64_t lowest, highest;
    CallSiteVisitor visit;
    void *data;
} SiteSearch;

static void want(SiteSearch *search, uint64_t address, const char *name)
{
    g_hash_table_insert(search->names, GSIZE_TO_POINTER(address), (void *)name);
    search->lowest = MIN(search->lowest, address);
    search->highest = MAX(search->highest, address);
}

static void want_stubs(SiteSearch *search, TargetFilter wanted)
{
    enum {
        SHORTEST_STUB = 8
    };
    const ElfFile *file = search->code->reader->main;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
            !g_str_has_prefix(elf_file_section_name(file, &header), ".plt"))
            continue;
        Branch jump;
        for (uint64_t at = header.sh_addr; at - header.sh_addr < header.sh_size;
             at += SHORTEST_STUB)
            if (code_read_stub(search->code, at, &jump) && jump.import &&
                wanted(jump.import, search->data))
                want(search, at, jump.import);
    }
}

static void try_target(const SiteSearch *search, uint64_t site, uint64_t target)
{
    const char *name = target >= search->lowest && target <= search->highest
                           ? g_hash_table_lookup(search->names, GSIZE_TO_POINTER(target))
                           : NULL;
    if (name)
        search->visit(site, name, search->data);
}

static void scan_x86_64(const SiteSearch *search, const uint8_t *code, Bounds bounds)
{
    enum {
        CALL = 0xe8,
        JUMP = 0xe9,
        INDIRECT = 0xff,
        CALL_THROUGH_SLOT = 0x15,
        LENGTH = 5
    };
    for (uint64_t at = 1; at + LENGTH <= bounds.end - bounds.start; at++)
        if (code[at] == CALL || code[at] == JUMP ||
            (code[at] == CALL_THROUGH_SLOT && code[at - 1] == INDIRECT))
            try_target(search, bounds.start + at,
                       bounds.start + at + LENGTH + read_le32(code + at + 1));
}

static void scan_aarch64(const SiteSearch *search, const uint8_t *code, Bounds bounds)
{
    enum {
        OPCODE_MASK = 0x7c000000,
        BRANCH = 0x14000000, /* b and bl */
        OPCODE_BITS = 6,
        LENGTH = 4
    };
    for (uint64_t at = 0; at + LENGTH <= bounds.end - bounds.start; at += LENGTH) {
        uint32_t word = (uint32_t)read_le32(code + at);
        int64_t words = (int32_t)(word << OPCODE_BITS) >> OPCODE_BITS;
        if ((word & OPCODE_MASK) == BRANCH)
            try_target(search, bounds.start + at, bounds.start + at + words * LENGTH);
    }
}

void code_each_call_site(Code *code, TargetFilter wanted, CallSiteVisitor visit, void *data)
{
    if (!object_is_decodable(code->reader->object))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    SiteSearch search = {code, names, UINT64_MAX, 0, visit, data};
    for (unsigned i = 0; i < code->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(code->symbols, Symbol, i);
        if (wanted(symbol->name, data))
            want(&search, symbol->address, symbol->name);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, code_slots(code));
    for (void *slot = NULL, *bound = NULL; g_hash_table_iter_next(&each, &slot, &bound);)
        if (((const Branch *)bound)->import && wanted(((const Branch *)bound)->import, data))
            want(&search, GPOINTER_TO_SIZE(slot), ((const Branch *)bound)->import);
    if (g_hash_table_size(names) == 0)
        return;
    want_stubs(&search, wanted);

    const GArray *segments = code->reader->main->segments;
    for (unsigned i = 0; i < segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, i);
        const uint8_t *bytes = segment->p_type == PT_LOAD && (segment->p_flags & PF_X)
                                   ? reader_bytes(code->reader, segment->p_vaddr, segment->p_filesz)
                                   : NULL;
        if (bytes)
            (code->reader->object->machine == EM_X86_64 ? scan_x86_64 : scan_aarch64)(
                &search, bytes, (Bounds){segment->p_vaddr, segment->p_vaddr + segment->p_filesz});
    }
}
