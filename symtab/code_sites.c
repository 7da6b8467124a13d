/* Finds all the calls to a few functions, far faster than decoding the object would. */
#include "code_private.h"

typedef struct {
    Code *code;
    GHashTable *names; /* the address of a wanted function, stub or slot to its name */
    uint64_t lowest, highest;
    GArray *stubs; /* Bounds, as a set: a stub's own jump is no site */
    CallSiteVisitor visit;
    void *data;
    bool wants_calls, wants_own; /* besides the jumps; besides the imports */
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
    g_autoptr(GArray) sections = code_sections(search->code);
    FOR_EACH (const Section, section, sections) {
        if (!g_str_has_prefix(section->name, ".plt"))
            continue;
        g_array_append_val(search->stubs, section->bounds);
        Branch jump;
        for (uint64_t at = section->bounds.start; at < section->bounds.end; at += SHORTEST_STUB)
            if (code_read_stub(search->code, at, &jump) && jump.import &&
                wanted(jump.import, search->data))
                want(search, at, jump.import);
    }
    bounds_merge(search->stubs);
}

static void try_target(const SiteSearch *search, uint64_t site, uint64_t target)
{
    const char *name = target >= search->lowest && target <= search->highest
                           ? g_hash_table_lookup(search->names, GSIZE_TO_POINTER(target))
                           : NULL;
    if (name && !bounds_overlap(search->stubs, (Bounds){site, site + 1}))
        search->visit(site, name, search->data);
}

static void scan_x86_64(const uint8_t *code, Bounds bounds, void *data)
{
    const SiteSearch *search = data;
    for (uint64_t at = 1; at + 1 + sizeof(int32_t) <= bounds.end - bounds.start; at++)
        if (x86_64_ends_long_jump(code[at - 1], code[at]) ||
            (search->wants_calls && x86_64_ends_call(code[at - 1], code[at])))
            try_target(search, bounds.start + at,
                       bounds.start + at + 1 + sizeof(int32_t) + read_le32(code + at + 1));
}

static void scan_aarch64(const uint8_t *code, Bounds bounds, void *data)
{
    const SiteSearch *search = data;
    enum {
        OPCODE_MASK = 0x7c000000,
        BRANCH = 0x14000000, /* b and bl */
        OPCODE_BITS = 6,
        LINK_BIT = 31,
        LENGTH = 4
    };
    for (uint64_t at = 0; at + LENGTH <= bounds.end - bounds.start; at += LENGTH) {
        uint32_t word = (uint32_t)read_le32(code + at);
        int64_t words = (int32_t)(word << OPCODE_BITS) >> OPCODE_BITS;
        if ((word & OPCODE_MASK) == BRANCH && (search->wants_calls || !(word >> LINK_BIT)))
            try_target(search, bounds.start + at, bounds.start + at + words * LENGTH);
    }
}

static void each_site(SiteSearch search, TargetFilter wanted)
{
    Code *code = search.code;
    void *data = search.data;
    if (!object_is_decodable(code->reader->object))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) stubs = ARRAY_OF(Bounds, NULL);
    search.names = names;
    search.stubs = stubs;
    search.lowest = UINT64_MAX;
    for (unsigned i = 0; search.wants_own && i < code_symbols(code)->len; i++) {
        const Symbol *symbol = &g_array_index(code->symbols, Symbol, i);
        if (wanted(symbol->name, data))
            want(&search, symbol->address, symbol->name);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, code_slots(code));
    for (void *slot = NULL, *bound = NULL; g_hash_table_iter_next(&each, &slot, &bound);)
        if (((const Slot *)bound)->import && wanted(((const Slot *)bound)->import, data))
            want(&search, GPOINTER_TO_SIZE(slot), ((const Slot *)bound)->import);
    if (g_hash_table_size(names) == 0)
        return;
    want_stubs(&search, wanted);

    const GArray *segments = code->reader->main->segments;
    FOR_EACH (const GElf_Phdr, segment, segments) {
        bool is_x86 = code->reader->object->machine == EM_X86_64;
        /* Each piece of x86 code has one byte before its first opcode, and four after its last. */
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            reader_each_stretch(
                code->reader, (Bounds){segment->p_vaddr, segment->p_vaddr + segment->p_filesz},
                is_x86 ? 1 + sizeof(int32_t) : 0, is_x86 ? scan_x86_64 : scan_aarch64, &search);
    }
}

void code_each_call_site(Code *code, TargetFilter wanted, CallSiteVisitor visit, void *data)
{
    each_site((SiteSearch){code, .visit = visit, data, .wants_calls = true, .wants_own = true},
              wanted);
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
    each_site((SiteSearch){code, .visit = add_name, names}, is_any);
    return names;
}

enum {
    LONGEST_NAME = 4096 /* keeps the search linear in a text without ends */
};

typedef struct {
    const Sieve *sieve;
    Bytes bytes;
    StringVisitor visit;
    void *data;
} StringSearch;

static bool visit_string_end(size_t offset, void *data)
{
    const StringSearch *search = data;
    if (memchr(search->bytes.data + offset, 0, MIN(search->bytes.size - offset, LONGEST_NAME)))
        search->visit(search->bytes.data + offset, search->data);
    return true;
}

static void search_strings(const uint8_t *bytes, Bounds bounds, void *data)
{
    StringSearch *search = data;
    search->bytes = (Bytes){(const char *)bytes, bounds.end - bounds.start};
    sieve_scan(search->sieve, search->bytes.data, search->bytes.size, visit_string_end, search);
}

void code_each_string_end(Code *code, const Sieve *sieve, StringVisitor visit, void *data)
{
    g_autoptr(GArray) sections = code_sections(code);
    FOR_EACH (const Section, section, sections) {
        if (g_str_has_prefix(section->name, ".rodata") || strcmp(section->name, ".data") == 0)
            reader_each_stretch(code->reader, section->bounds, LONGEST_NAME, search_strings,
                                &(StringSearch){sieve, .visit = visit, data});
    }
}
