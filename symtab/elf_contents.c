/* Reads what an ElfFile holds: whole sections, windows on them, and stretches by their address. */
#include "elf_file.h"
#include "inflate.h"
#include "large_block.h"
#include "symtab/parallel.h"

#include <string.h>
#include <unistd.h>

/* Real sections inflate by a factor of 82 at most. */
#define ALWAYS_INFLATED_BYTES (UINT64_C(32) << 20)
#define LARGEST_SECTION_BYTES (UINT64_C(16) << 30)
#define GNU_MAGIC "ZLIB"
enum {
    LARGEST_INFLATION = 200,
    COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    PAGE_BYTES = 4096,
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

/* libelf would read all of the section to give its header. */
static bool read_compression_header(const ElfFile *file, Packing *packing)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
    } header;
    size_t size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data data = {&header, ELF_T_CHDR, EV_CURRENT, size};
    if (size > packing->stored_size || !elf_file_read(file, packing->offset, size, &header) ||
        !gelf_xlatetom(file->elf, &data, &data, file->header.e_ident[EI_DATA]))
        return false;
    unsigned type = header.narrow.ch_type;
    *packing = (Packing){type == COMPRESS_ZSTD ? CODEC_ZSTD : CODEC_ZLIB, packing->offset + size,
                         packing->stored_size - size,
                         size == sizeof header.wide ? header.wide.ch_size : header.narrow.ch_size};
    return type == COMPRESS_ZSTD || type == ELFCOMPRESS_ZLIB;
}

/* Without its magic, such a section is not compressed after all. */
static void read_gnu_header(const ElfFile *file, Packing *packing)
{
    char header[sizeof GNU_MAGIC - 1 + sizeof(uint64_t)];
    uint64_t size = 0;
    if (packing->stored_size < sizeof header ||
        !elf_file_read(file, packing->offset, sizeof header, header) ||
        memcmp(header, GNU_MAGIC, strlen(GNU_MAGIC)) != 0)
        return;
    memcpy(&size, header + strlen(GNU_MAGIC), sizeof size);
    *packing = (Packing){CODEC_ZLIB, packing->offset + sizeof header,
                         packing->stored_size - sizeof header, GUINT64_FROM_BE(size)};
}

static const char *name_of(const ElfFile *file, Elf_Scn *section)
{
    GElf_Shdr header;
    return gelf_getshdr(section, &header) ? elf_file_section_name(file, &header) : "";
}

static bool measure(const ElfFile *file, Elf_Scn *section, Packing *packing, GError **error)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return elf_file_fail(file, error, "damaged section headers");
    const char *name = elf_file_section_name(file, &header);
    *packing = (Packing){CODEC_NONE, header.sh_offset, header.sh_size, header.sh_size};
    if (header.sh_flags & SHF_COMPRESSED) {
        if (!read_compression_header(file, packing))
            return elf_file_fail(file, error, "section %s is compressed in an unknown way", name);
    } else if (section_name_is_gnu_compressed(name)) {
        read_gnu_header(file, packing);
    }
    uint64_t size = packing->size;
    if (size > LARGEST_SECTION_BYTES || size > G_MAXSSIZE ||
        (size > ALWAYS_INFLATED_BYTES && size / LARGEST_INFLATION > header.sh_size))
        return elf_file_fail(file, error,
                             "section %s would take %" G_GUINT64_FORMAT " bytes, past the limit",
                             name, size);
    return true;
}

bool elf_file_check_inflation(const ElfFile *file, Elf_Scn *section, GError **error)
{
    return measure(file, section, &(Packing){0}, error);
}

/* The chunk that was read before, or else a new and empty one. */
static Chunk *chunk_for(const ElfFile *file, Chunk key)
{
    Chunk *chunk = g_hash_table_lookup(file->chunks, &key);
    if (!chunk) {
        chunk = g_memdup2(&key, sizeof key);
        g_hash_table_add(file->chunks, chunk);
    }
    return chunk;
}

Elf_Data *elf_file_data(const ElfFile *file, Elf_Scn *section, GError **error)
{
    Packing packing = {0};
    if (!measure(file, section, &packing, error))
        return NULL;
    Elf_Data *data = packing.codec == CODEC_NONE || elf_compress(section, 0, 0) >= 0
                         ? elf_getdata(section, NULL)
                         : NULL;
    if (!data || (!data->d_buf && data->d_size > 0)) {
        elf_file_fail(file, error, "cannot read %s: %s", name_of(file, section), elf_errmsg(-1));
        return NULL;
    }
    chunk_for(file, (Chunk){elf_ndxscn(section), data->d_size, ELF_T_SHDR}); /* libelf holds it */
    return data;
}

/* ---- Whole sections ---- */

typedef struct {
    const ElfFile *file;
    Elf_Scn *section;
    Packing packing;
    char *bytes;
    bool is_read;
} Load;

/* Inflating a section cannot be shared, but a second worker can clear the pages ahead of it. */
static void run_load(unsigned index, void *loads)
{
    Load *load = (Load *)loads + index / 2;
    if (index % 2 == 0)
        load->is_read = inflate_section(load->file, &load->packing, load->bytes);
    else
        large_block_populate(load->bytes, load->packing.size);
}

bool elf_file_load(const ElfFile *file, Elf_Scn *const *sections, size_t count, unsigned jobs,
                   GError **error)
{
    g_autofree Load *loads = g_new0(Load, count);
    unsigned wanted = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sections[i] || g_hash_table_contains(file->sections, sections[i]))
            continue;
        loads[wanted] = (Load){file, sections[i]};
        if (!measure(file, sections[i], &loads[wanted++].packing, error))
            return false;
    }
    uint64_t bytes = 0;
    for (unsigned i = 0; i < wanted; i++) {
        loads[i].bytes = large_block_new(loads[i].packing.size);
        bytes += loads[i].packing.size;
    }
    /* Waking a worker takes longer than reading a little. */
    if (bytes > WINDOW_BYTES)
        parallel_for(2 * wanted, jobs, run_load, loads);
    else
        for (unsigned i = 0; i < wanted; i++)
            run_load(2 * i, loads);

    bool is_whole = true;
    for (const Load *load = loads; load < loads + wanted; load++) {
        LoadedSection loaded = {{load->bytes, load->packing.size},
                                load->packing.codec != CODEC_NONE};
        if (load->is_read) {
            g_hash_table_insert(file->sections, load->section, g_memdup2(&loaded, sizeof loaded));
            continue;
        }
        g_free(load->bytes);
        is_whole = is_whole && elf_file_fail(file, error, "cannot %s %s",
                                             loaded.is_inflated ? "inflate" : "read",
                                             name_of(file, load->section));
    }
    return is_whole;
}

Bytes elf_file_loaded(const ElfFile *file, Elf_Scn *section)
{
    const LoadedSection *loaded = g_hash_table_lookup(file->sections, section);
    return loaded ? loaded->bytes : (Bytes){"", 0};
}

bool elf_file_section_bytes(const ElfFile *file, Elf_Scn *section, Bytes *out, GError **error)
{
    bool is_read = elf_file_load(file, &section, 1, 1, error);
    *out = elf_file_loaded(file, section);
    return is_read;
}

bool elf_file_bytes(const ElfFile *file, const char *name, Bytes *out, GError **error)
{
    return elf_file_section_bytes(file, elf_file_section(file, name), out, error);
}

/* ---- Windows ---- */

static bool slide(const ElfFile *file, const Packing *packing, WindowVisitor visit, void *data)
{
    size_t room = MIN(WINDOW_BYTES, packing->size);
    g_autofree char *window = g_malloc(room);
    for (uint64_t at = 0; at < packing->size;) {
        size_t size = MIN(room, packing->size - at);
        if (!elf_file_read(file, packing->offset + at, size, window))
            return false;
        const char *last = at + size < packing->size ? memrchr(window, 0, size) : window + size - 1;
        if (!last) {
            room *= 2;
            window = g_realloc(window, room);
            continue;
        }
        size = (size_t)(last - window) + 1;
        if (!visit((Bytes){window, size}, at, data))
            break;
        at += size;
    }
    return true;
}

bool elf_file_each_window(const ElfFile *file, Elf_Scn *section, WindowVisitor visit, void *data,
                          GError **error)
{
    Packing packing = {0};
    if (!section)
        return true;
    if (!g_hash_table_contains(file->sections, section)) {
        if (!measure(file, section, &packing, error))
            return false;
        if (packing.codec == CODEC_NONE)
            return slide(file, &packing, visit, data) ||
                   elf_file_fail(file, error, "cannot read %s", name_of(file, section));
    }
    Bytes whole;
    if (!elf_file_section_bytes(file, section, &whole, error))
        return false;
    if (whole.size > 0)
        visit(whole, 0, data);
    return true;
}

/* ---- By address ---- */

bool elf_file_find_offset(const ElfFile *file, uint64_t address, uint64_t size, uint64_t *offset)
{
    const GElf_Phdr *segment = elf_file_segment_at(file, address);
    if (!segment || size == 0 || size > segment->p_filesz ||
        address - segment->p_vaddr > segment->p_filesz - size)
        return false;
    *offset = segment->p_offset + (address - segment->p_vaddr);
    return elf_file_holds(file, *offset, size);
}

/* Whole pages are read, so that neighbouring functions share them. */
const uint8_t *elf_file_bytes_at(const ElfFile *file, uint64_t address, uint64_t size)
{
    uint64_t offset = 0;
    if (!elf_file_find_offset(file, address, size, &offset))
        return NULL;
    uint64_t start = offset - offset % PAGE_BYTES;
    uint64_t end =
        MIN((offset + size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES, file->stamp.size);
    Chunk *chunk = chunk_for(file, (Chunk){start, end - start, ELF_T_NUM});
    if (!chunk->bytes) {
        chunk->bytes = large_block_new(chunk->size);
        if (!elf_file_read(file, start, chunk->size, chunk->bytes))
            g_clear_pointer(&chunk->bytes, g_free);
    }
    return chunk->bytes ? chunk->bytes + (offset - start) : NULL;
}

Elf_Data *elf_file_data_at(const ElfFile *file, uint64_t address, uint64_t size, Elf_Type type)
{
    uint64_t offset = 0;
    if (!elf_file_find_offset(file, address, size, &offset))
        return NULL;
    Chunk *chunk = chunk_for(file, (Chunk){offset, size, type});
    chunk->data = chunk->data ?: elf_getdata_rawchunk(file->elf, (int64_t)offset, size, type);
    return chunk->data;
}
