/* Which code an object's unwind table describes. */
#include "code_private.h"

#include <dwarf.h>
#include <string.h>

enum {
    HEADER_BYTES = 12,
    ROW_BYTES = 8,
    ENTRY_BYTES = 16,        /* as far as its start and length */
    LARGEST_STARTUP = 256,   /* the helpers of gcc's crtbegin.o take about 200 bytes */
    LONGEST_LAST_HELPER = 12 /* frame_dummy is one jump, perhaps after a landing pad */
};

typedef struct {
    uint64_t start, entry; /* of a function, and of its entry in .eh_frame */
} UnwindRow;

/* libdw tells the rows of an entry but not its bounds. Every linker writes this one encoding. */
static const GArray *unwind_rows(Code *code)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    if (code->unwind_rows)
        return code->unwind_rows;
    code->unwind_rows = ARRAY_OF(UnwindRow, NULL);
    const GElf_Phdr *segment = elf_file_segment_of_type(code_file(code), PT_GNU_EH_FRAME);
    const uint8_t *header = segment && segment->p_filesz >= HEADER_BYTES
                                ? reader_bytes(code->reader, segment->p_vaddr, segment->p_filesz)
                                : NULL;
    if (!header || memcmp(header, usual, sizeof usual) != 0)
        return code->unwind_rows;
    g_array_set_size(code->unwind_rows,
                     (unsigned)MIN((uint32_t)read_le32(header + HEADER_BYTES - sizeof(uint32_t)),
                                   (segment->p_filesz - HEADER_BYTES) / ROW_BYTES));
    const uint8_t *stored = header + HEADER_BYTES;
    FOR_EACH (UnwindRow, row, code->unwind_rows) {
        row->start = segment->p_vaddr + read_le32(stored);
        row->entry = segment->p_vaddr + read_le32(stored + sizeof(int32_t));
        stored += ROW_BYTES;
    }
    return code->unwind_rows;
}

static const UnwindRow *row_at(Code *code, unsigned index)
{
    return &g_array_index(code->unwind_rows, UnwindRow, index);
}

static bool read_row(Code *code, const UnwindRow *row, Bounds *bounds)
{
    enum {
        START_AT = 8,
        LENGTH_AT = 12
    };
    const uint8_t *entry = reader_bytes(code->reader, row->entry, ENTRY_BYTES);
    if (!entry || row->entry + START_AT + read_le32(entry + START_AT) != row->start)
        return false;
    *bounds = (Bounds){row->start, row->start + (uint32_t)read_le32(entry + LENGTH_AT)};
    return true;
}

/* How many rows start at or before `address`. */
static unsigned rows_up_to(Code *code, uint64_t address)
{
    return BISECT(i, unwind_rows(code)->len, row_at(code, i)->start <= address);
}

bool code_find_unwind_bounds(Code *code, uint64_t address, Bounds *bounds)
{
    unsigned rows = rows_up_to(code, address);
    return rows > 0 && read_row(code, row_at(code, rows - 1), bounds) && address < bounds->end;
}

bool code_has_unwind_entry(Code *code, uint64_t address)
{
    Bounds bounds;
    return code_find_unwind_bounds(code, address, &bounds);
}

bool code_is_padding(Code *code, Bounds bounds)
{
    /* The bytes of the long no-ops and of traps. No call, jump or return is made of them alone. */
    static const char x86_64[] = "\x0f\x1f\x2e\x40\x44\x66\x80\x84\x90\xcc";
    static const char aarch64[] = "\x03\x1f\x20\xd5";
    const char *filler = code_is_x86_64(code) ? x86_64 : aarch64;
    if (bounds.start >= bounds.end)
        return true;
    const uint8_t *bytes = reader_bytes(code->reader, bounds.start, bounds.end - bounds.start);
    for (uint64_t i = 0; bytes && i < bounds.end - bounds.start; i++)
        if (!strchr(filler, bytes[i]))
            return false;
    return bytes != NULL;
}

/* The helpers that gcc links into every object end in the first initialiser, and have no entry. */
static bool is_startup_code(Code *code, Bounds gap)
{
    uint64_t array = elf_file_dynamic_value(code_file(code), DT_INIT_ARRAY);
    uint64_t size = array ? elf_file_dynamic_value(code_file(code), DT_INIT_ARRAYSZ) : 0;
    /* Initialisers with a priority, such as a sanitizer's, come before it. */
    enum {
        MOST_INITIALISERS = 64
    };
    for (uint64_t i = 0; gap.end - gap.start <= LARGEST_STARTUP &&
                         i < MIN(size / sizeof(uint64_t), MOST_INITIALISERS);
         i++) {
        uint64_t last = code_read_pointer(code, array + i * sizeof(uint64_t));
        if (bounds_hold(gap, last)) {
            uint64_t end = code_end_of_run(code, (Bounds){last, gap.end});
            return end - last <= LONGEST_LAST_HELPER &&
                   code_is_padding(code, (Bounds){end, gap.end});
        }
    }
    return false;
}

/* No frame of a report lies in the linker's own sections, but for a moment. */
static bool holds_functions(const Section *section)
{
    return section->is_code && strcmp(section->name, ".init") != 0 &&
           strcmp(section->name, ".fini") != 0 && !strstr(section->name, "plt");
}

static bool add_functions(Code *code, Bounds section, GArray *functions)
{
    uint64_t at = section.start;
    for (unsigned row = rows_up_to(code, section.start - 1); at < section.end; row++) {
        Bounds next = {section.end, section.end};
        if (row < code->unwind_rows->len && row_at(code, row)->start < section.end &&
            !read_row(code, row_at(code, row), &next))
            return false;
        Bounds gap = {at, next.start};
        if (!code_is_padding(code, gap) && !is_startup_code(code, gap))
            return false;
        if (next.start < next.end)
            g_array_append_val(functions, next);
        at = MAX(at, next.end);
    }
    return true;
}

GArray *code_all_functions(Code *code, unsigned most)
{
    if (unwind_rows(code)->len > most || !elf_file_has_section_headers(code_file(code)))
        return NULL;
    g_autoptr(GArray) functions = ARRAY_OF(Bounds, NULL);
    FOR_EACH (const Section, section, code_file(code)->sections)
        if (holds_functions(section) && !add_functions(code, section->bounds, functions))
            return NULL;
    return g_steal_pointer(&functions);
}
