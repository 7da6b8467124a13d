/* Reads parts of an ElfFile: strings, windows on a section, and stretches by their address. */
#include "elf_file.h"

#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    LONGEST_STRING = 1 << 20,
};

bool elf_file_read(const ElfFile *file, uint64_t offset, size_t size, void *out)
{
    if (!elf_file_holds(file, offset, size))
        return false;
    if (file->image) {
        memcpy(out, (const char *)file->image + offset, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool elf_file_read_in(const ElfFile *file, const Section *section, uint64_t offset, size_t size,
                      void *out)
{
    uint64_t all = elf_file_section_size(file, section, NULL);
    const Bytes *loaded = elf_file_loaded(file, section);
    if (offset > all || size > all - offset)
        return false;
    if (loaded)
        memcpy(out, loaded->data + offset, size);
    return loaded || elf_file_read(file, section->offset + offset, size, out);
}

bool elf_file_convert(const ElfFile *file, void *items, size_t size, Elf_Type type)
{
    Elf_Data data = {items, type, EV_CURRENT, size};
    return gelf_xlatetom(file->elf, &data, &data, file->header.e_ident[EI_DATA]) != NULL;
}

char *elf_file_string_at(const ElfFile *file, uint64_t offset)
{
    for (size_t room = 256; elf_file_holds(file, offset, 1) && room <= LONGEST_STRING; room *= 16) {
        size_t size = MIN(room, file->stamp.size - offset);
        g_autofree char *text = g_malloc(size);
        if (elf_file_read(file, offset, size, text) && memchr(text, 0, size))
            return g_strdup(text);
    }
    return NULL;
}

static bool slide(const ElfFile *file, const Section *section, WindowVisitor visit, void *data,
                  GError **error)
{
    size_t room = MIN(WINDOW_BYTES, section->size);
    g_autofree char *window = g_malloc(room);
    for (uint64_t at = 0; at < section->size;) {
        size_t size = MIN(room, section->size - at);
        if (!elf_file_read(file, section->offset + at, size, window))
            return elf_file_fail(file, error, "cannot read %s", section->name);
        const char *last = at + size < section->size ? memrchr(window, 0, size) : window + size - 1;
        if (!last) {
            room *= 2;
            window = g_realloc(window, room);
            continue;
        }
        size = (size_t)(last - window) + 1;
        if (!visit((Bytes){window, size}, at, data))
            return false;
        at += size;
    }
    return true;
}

bool elf_file_each_window(const ElfFile *file, const Section *section, WindowVisitor visit,
                          void *data, GError **error)
{
    if (!elf_file_loaded(file, section) && !section->is_compressed)
        return elf_file_check_inflation(file, section, error) &&
               slide(file, section, visit, data, error);
    Bytes whole;
    return elf_file_section_bytes(file, section, &whole, error) &&
           (whole.size == 0 || visit(whole, 0, data));
}

Section elf_file_rest_of_segment(const ElfFile *file, uint64_t address)
{
    const GElf_Phdr *segment = elf_file_segment_at(file, address);
    if (!segment || address - segment->p_vaddr >= segment->p_filesz)
        return (Section){"a segment"};
    uint64_t skip = address - segment->p_vaddr;
    uint64_t offset = MIN(segment->p_offset + skip, file->stamp.size);
    return (Section){"a segment", offset, MIN(segment->p_filesz - skip, file->stamp.size - offset)};
}

/* Whole pages are read, so that neighbouring functions share them. */
const uint8_t *elf_file_bytes_at(const ElfFile *file, uint64_t address, uint64_t size)
{
    Section pages = elf_file_rest_of_segment(file, address);
    if (size == 0 || size > pages.size)
        return NULL;
    uint64_t skip = pages.offset % PAGE_BYTES;
    pages.offset -= skip;
    pages.size = MIN((skip + size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES,
                     file->stamp.size - pages.offset);
    Bytes bytes;
    return elf_file_section_bytes(file, &pages, &bytes, NULL) ? (const uint8_t *)bytes.data + skip
                                                              : NULL;
}
