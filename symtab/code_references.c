/* Scans an object for its References. */
#include "code_private.h"

enum {
    LARGEST_IMAGE = 1 << 30, /* bounds the bitmaps of a damaged object */
    LONGEST_RECORD = 16,     /* in words, of a table that holds other things beside offsets */
    LEA = 0x8d,
    WIDE_MASK = 0xfe,
    WIDE = 0x48,
    LOAD_MASK = 0xf8,
    LOAD_CONSTANT = 0xb8,
};

typedef struct {
    Code *code;
    References *found;
    Bounds image;    /* from the first section that is loaded to the last */
    uint8_t *named;  /* a bit for each of its bytes that may be named, and so begin a table */
    GArray *gots;    /* uint64_t: where the GOT may be said to begin */
    Bounds function; /* the last that held a jump */
} ReferenceScan;

static bool has_bit(const uint8_t *bits, Bounds bounds, uint64_t address)
{
    uint64_t offset = address - bounds.start;
    return bounds_hold(bounds, address) && (bits[offset / 8] & 1U << offset % 8);
}

static void set_bit(uint8_t *bits, Bounds bounds, uint64_t address)
{
    uint64_t offset = address - bounds.start;
    if (bounds_hold(bounds, address))
        bits[offset / 8] |= (uint8_t)(1U << offset % 8);
}

bool references_hold(const References *references, const uint8_t *bits, uint64_t address)
{
    return has_bit(bits, references->code, address);
}

static void mark(const ReferenceScan *scan, uint8_t *bits, uint64_t address)
{
    set_bit(bits, scan->found->code, address);
    set_bit(scan->named, scan->image, address);
}

static void add_jump(ReferenceScan *scan, Jump jump)
{
    if (!bounds_hold(scan->found->code, jump.target))
        return;
    if (!bounds_hold(scan->function, jump.site) &&
        !code_find_bounds(scan->code, jump.site, &scan->function))
        scan->function = (Bounds){0, 0};
    if (!bounds_hold(scan->function, jump.target))
        g_array_append_val(scan->found->jumps, jump);
}

static void scan_instructions(ReferenceScan *scan, const uint8_t *bytes, Bounds bounds)
{
    uint64_t size = bounds.end - bounds.start;
    for (uint64_t at = 0; at + 1 + sizeof(int32_t) <= size; at++) {
        uint8_t before = at > 0 ? bytes[at - 1] : 0, byte = bytes[at];
        uint64_t site = bounds.start + at + sizeof(int32_t);
        if (before == LEA && x86_64_is_relative_operand(byte)) {
            mark(scan, scan->found->pointed_to, site + 1 + read_le32(bytes + at + 1));
        } else if (x86_64_ends_long_jump(before, byte)) {
            add_jump(scan, (Jump){site + 1 + read_le32(bytes + at + 1), site});
        } else if ((before & WIDE_MASK) == WIDE && (byte & LOAD_MASK) == LOAD_CONSTANT) {
            /* The large code model names a function by its distance from the GOT. */
            FOR_EACH (const uint64_t, each, scan->gots)
                mark(scan, scan->found->guessed, *each + read_le32(bytes + at + 1));
        }
    }
}

/* Relocations, the dynamic section and the exported symbols hold addresses as data does. */
static void scan_pointers(const ReferenceScan *scan, const uint8_t *bytes, Bounds bounds)
{
    for (uint64_t at = -bounds.start % sizeof at; at + sizeof at <= bounds.end - bounds.start;
         at += sizeof at)
        mark(scan, scan->found->pointed_to, read_le64(bytes + at));
}

/* An object with a fixed address needs no relocations: any four bytes may be an address. */
static void scan_constants(const ReferenceScan *scan, const uint8_t *bytes, Bounds bounds)
{
    uint64_t first = scan->image.start;
    for (uint64_t at = 0; at + sizeof(int32_t) <= bounds.end - bounds.start; at++)
        mark(scan, scan->found->guessed, first + (uint32_t)(read_le32(bytes + at) - first));
}

/* A table of offsets from its own start: a switch's, a relative vtable, one written by hand. */
static void scan_table(const ReferenceScan *scan, const uint8_t *bytes, Bounds rest,
                       unsigned most_misses)
{
    uint64_t words = MIN((rest.end - rest.start) / sizeof(int32_t), MOST_CASES);
    for (uint64_t i = 0, misses = 0; i < words && misses <= most_misses; i++) {
        uint64_t target = rest.start + read_le32(bytes + i * sizeof(int32_t));
        misses = bounds_hold(scan->found->code, target) ? 0 : misses + 1;
        set_bit(scan->found->guessed, scan->found->code, target);
        /* What is named next is another table, or else a field of this one. */
        if (i > 0 && has_bit(scan->named, scan->image, rest.start + i * sizeof(int32_t)))
            words = MIN(words, i + LONGEST_RECORD);
    }
}

static void scan_offsets(const ReferenceScan *scan, const uint8_t *bytes, const Section *section)
{
    Bounds bounds = section->bounds;
    bool follows_offset = false;
    for (uint64_t at = -bounds.start % sizeof(int32_t);
         at + sizeof(int32_t) <= bounds.end - bounds.start; at += sizeof(int32_t)) {
        uint64_t place = bounds.start + at, target = place + read_le32(bytes + at);
        bool is_offset = !section->is_code && bounds_hold(scan->found->code, target);
        bool is_named = has_bit(scan->named, scan->image, place);
        if (is_offset)
            set_bit(scan->found->guessed, scan->found->code, target);
        if (is_named || (is_offset && !follows_offset))
            scan_table(scan, bytes + at, (Bounds){place, bounds.end},
                       is_named && !section->is_code ? LONGEST_RECORD : 0);
        follows_offset = is_offset;
    }
}

static bool is_for_unwinding(const Section *section)
{
    return g_str_has_prefix(section->name, ".eh_frame") || strcmp(section->name, ".sframe") == 0;
}

static Bounds bounds_spanning(Bounds a, Bounds b)
{
    return (Bounds){MIN(a.start, b.start), MAX(a.end, b.end)};
}

/* False if the object may name its functions in a way that is not read here. */
static bool measure(ReferenceScan *scan, const GPtrArray *sections)
{
    Bounds *code = &scan->found->code;
    scan->image = *code = (Bounds){UINT64_MAX, 0};
    FOR_EACH (const Section, section, sections) {
        scan->image = bounds_spanning(scan->image, section->bounds);
        if (section->is_code)
            *code = bounds_spanning(*code, section->bounds);
        if (g_str_has_prefix(section->name, ".got"))
            g_array_append_val(scan->gots, section->bounds.start);
        /* Go counts from the start of the code. */
        if (g_str_has_prefix(section->name, ".go") && !g_str_has_prefix(section->name, ".got"))
            return false;
    }
    enum {
        DT_PACKED_RELA = DT_LOOS + 4 /* Android's */
    };
    const ElfFile *file = code_file(scan->code);
    return elf_file_has_section_headers(file) && file->dynamic &&
           !elf_file_dynamic_value(file, DT_PACKED_RELA) && code->start < code->end &&
           scan->image.end - scan->image.start <= LARGEST_IMAGE;
}

static int compare_jumps(const void *left, const void *right)
{
    const Jump *a = left, *b = right;
    return COMPARE(a->target, b->target);
}

static bool scan_sections(ReferenceScan *scan, const GPtrArray *sections)
{
    const GElf_Ehdr *header = &code_file(scan->code)->header;
    g_autofree const uint8_t **contents = g_new(const uint8_t *, sections->len);
    for (unsigned i = 0; i < sections->len; i++) {
        const Section *section = sections->pdata[i];
        Bounds bounds = section->bounds;
        contents[i] = reader_bytes(scan->code->reader, bounds.start, bounds.end - bounds.start);
        if (!contents[i])
            return false;
        if (section->is_code)
            scan_instructions(scan, contents[i], bounds);
        else
            scan_pointers(scan, contents[i], bounds);
        if (header->e_type == ET_EXEC)
            scan_constants(scan, contents[i], bounds);
    }
    for (unsigned i = 0; i < sections->len; i++)
        if (!is_for_unwinding(sections->pdata[i]))
            scan_offsets(scan, contents[i], sections->pdata[i]);
    mark(scan, scan->found->pointed_to, header->e_entry);
    g_array_sort(scan->found->jumps, compare_jumps);
    return true;
}

References *code_references(Code *code)
{
    if (code->references)
        return code->references;
    References *found = code->references = g_new0(References, 1);
    found->jumps = ARRAY_OF(Jump, NULL);
    found->reachable = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    FOR_EACH (Section, section, code_file(code)->sections)
        if (section->bounds.end > 0)
            g_ptr_array_add(sections, section);
    g_autoptr(GArray) gots = ARRAY_OF(uint64_t, NULL);
    ReferenceScan scan = {code, found, .gots = gots};
    /* AArch64 builds an address in steps that may lie far apart. */
    if (!object_is_decodable(code->reader->object) || !code_is_x86_64(code) ||
        !measure(&scan, sections))
        return found;
    size_t bitmap = (found->code.end - found->code.start) / 8 + 1;
    found->pointed_to = g_malloc0(bitmap);
    found->guessed = g_malloc0(bitmap);
    scan.named = g_malloc0((scan.image.end - scan.image.start) / 8 + 1);
    found->is_whole = scan_sections(&scan, sections);
    g_free(scan.named);
    return found;
}

void references_free(References *references)
{
    g_free(references->pointed_to);
    g_free(references->guessed);
    g_array_unref(references->jumps);
    g_hash_table_unref(references->reachable);
    g_free(references);
}
