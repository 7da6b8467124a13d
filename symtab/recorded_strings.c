/*
 * Compilers leave records in data for the sanitizers: the name of a global, of a type, of the file
 * that holds a check. Each points to its string, which a literal used by code does not.
 */
#include "reader_private.h"

#include <string.h>

typedef struct {
    uint64_t address, size;
    const char *bytes;
} Constants;

typedef struct {
    GArray *constants;
    GHashTable *seen;
    StringVisitor visit;
    void *data;
} PointerWalk;

static void follow(const PointerWalk *walk, uint64_t address)
{
    FOR_EACH (const Constants, part, walk->constants) {
        uint64_t offset = address - part->address;
        if (offset >= part->size)
            continue;
        const char *text = part->bytes + offset;
        size_t length = 0;
        while (offset + length < part->size && !g_ascii_iscntrl(text[length]))
            length++;
        if (length > 0 && offset + length < part->size && text[length] == '\0' &&
            g_hash_table_add(walk->seen, (void *)text))
            walk->visit(text, walk->data);
    }
}

/* Follows every word. A relocation's addend is one too, so this serves all kinds of linking. */
static void follow_words(const Reader *reader, const PointerWalk *walk, const char *bytes,
                         uint64_t size)
{
    bool is_big = reader->object->is_big_endian;
    if (reader->object->is_64_bit) {
        for (uint64_t at = 0, word = 0; at + sizeof word <= size; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            follow(walk, is_big ? GUINT64_FROM_BE(word) : GUINT64_FROM_LE(word));
        }
        return;
    }
    uint32_t word = 0;
    for (uint64_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        follow(walk, is_big ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word));
    }
}

static void add_part(Reader *reader, GArray *parts, uint64_t address, uint64_t size)
{
    Constants part = {address, size, (const char *)reader_bytes(reader, address, size)};
    if (part.bytes) {
        g_array_append_val(parts, part);
    } else if (size > 0) {
        g_autoptr(GError) error = NULL;
        elf_file_fail(reader->main, &error, "cannot read its data");
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    }
}

/* Everything loaded that is not code: by section if there are any, since that is far less. */
static GArray *data_parts(Reader *reader)
{
    const ElfFile *file = reader->main;
    GArray *parts = ARRAY_OF(Constants, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_RELA) &&
            !g_str_has_prefix(elf_file_section_name(file, &header), ".eh_frame"))
            add_part(reader, parts, header.sh_addr, header.sh_size);
    }
    for (unsigned i = 0; file->header.e_shoff == 0 && i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD)
            add_part(reader, parts, segment->p_vaddr, segment->p_filesz);
    }
    return parts;
}

void reader_each_recorded_string(Reader *reader, StringVisitor visit, void *data)
{
    g_autoptr(GArray) parts = data_parts(reader);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    PointerWalk walk = {parts, seen, visit, data};
    FOR_EACH (const Constants, part, parts) {
        uint64_t skip = MIN(-part->address % (reader->object->is_64_bit ? 8 : 4), part->size);
        follow_words(reader, &walk, part->bytes + skip, part->size - skip);
    }
}
