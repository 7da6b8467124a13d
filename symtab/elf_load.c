/* Brings whole sections into memory, and inflates those that are compressed. */
#include "elf_file.h"
#include "symtab/parallel.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

/* Real sections inflate by a factor of 82 at most. */
#define ALWAYS_INFLATED_BYTES (UINT64_C(32) << 20)
#define LARGEST_SECTION_BYTES (UINT64_C(16) << 30)
#define GNU_MAGIC "ZLIB"
enum {
    LARGEST_INFLATION = 200,
    COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    HUGE_PAGE_BYTES = 2 << 20,
    LARGE_BLOCK_BYTES = 16 << 20, /* malloc() reuses the pages of smaller ones */
    ADVICE_POPULATE = 23,         /* MADV_POPULATE_WRITE, which older systems lack */
};

/* ---- Blocks in memory ---- */

typedef struct {
    uint64_t offset, size; /* these three are its Section's, and its key */
    bool is_compressed;
    bool is_for_later_rounds; /* it is slow to read, or is small and needed by many */
    Bytes bytes;
} Block;

static unsigned block_hash(const void *data)
{
    const Block *block = data;
    return (unsigned)(block->offset * 31 + block->size);
}

static gboolean block_equal(const void *left, const void *right)
{
    const Block *a = left, *b = right;
    return a->offset == b->offset && a->size == b->size && a->is_compressed == b->is_compressed;
}

static void block_free(void *block)
{
    g_free((char *)((Block *)block)->bytes.data);
    g_free(block);
}

GHashTable *blocks_new(void)
{
    return g_hash_table_new_full(block_hash, block_equal, block_free, NULL);
}

static Block block_for(const Section *section)
{
    return (Block){section->offset, section->size, section->is_compressed,
                   section->is_compressed || section->header.sh_type == SHT_GNU_HASH};
}

const Bytes *elf_file_loaded(const ElfFile *file, const Section *section)
{
    static const Bytes empty = {"", 0};
    if (!section)
        return &empty;
    Block key = block_for(section);
    const Block *block = g_hash_table_lookup(file->blocks, &key);
    return block ? &block->bytes : NULL;
}

static gboolean is_for_this_round(void *block, void *same G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return !((const Block *)block)->is_for_later_rounds;
}

void elf_file_trim(ElfFile *file)
{
    g_hash_table_foreach_remove(file->blocks, is_for_this_round, NULL);
}

size_t elf_file_held_bytes(const ElfFile *file)
{
    size_t bytes = 0;
    FOR_EACH_KEY (const Block, block, file->blocks)
        bytes += block->bytes.size;
    return bytes;
}

/* Advises the kernel on the huge pages that lie within a large block. */
static void advise(char *bytes, size_t size, int advice)
{
    size_t skip = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= LARGE_BLOCK_BYTES)
        madvise(bytes + skip, (size - skip) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, advice);
}

/* Faulting in small pages would take nearly as long as inflating. Never NULL. */
static char *allocate(size_t size)
{
    char *bytes = g_malloc(MAX(size, 1));
    advise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

/* ---- Compression ---- */

typedef enum {
    CODEC_NONE,
    CODEC_ZLIB,
    CODEC_ZSTD,
} Codec;

/* Where a section's bytes are in the file, after any header, and what they come to. */
typedef struct {
    Codec codec;
    uint64_t offset, stored_size, size;
} Packing;

/* libelf would read all of the section to give its header. */
static bool read_compression_header(const ElfFile *file, Packing *packing)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
    } header;
    size_t size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (size > packing->stored_size || !elf_file_read(file, packing->offset, size, &header) ||
        !elf_file_convert(file, &header, size, ELF_T_CHDR))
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

static bool measure(const ElfFile *file, const Section *section, Packing *packing, GError **error)
{
    *packing = (Packing){CODEC_NONE, section->offset, section->size, section->size};
    if (section->header.sh_flags & SHF_COMPRESSED) {
        if (!read_compression_header(file, packing))
            return elf_file_fail(file, error, "section %s is compressed in an unknown way",
                                 section->name);
    } else if (section->is_compressed) {
        read_gnu_header(file, packing);
    }
    uint64_t size = packing->size;
    if (size > LARGEST_SECTION_BYTES || size > G_MAXSSIZE ||
        (size > ALWAYS_INFLATED_BYTES && size / LARGEST_INFLATION > section->size))
        return elf_file_fail(file, error,
                             "section %s would take %" G_GUINT64_FORMAT " bytes, past the limit",
                             section->name, size);
    return true;
}

bool elf_file_check_inflation(const ElfFile *file, const Section *section, GError **error)
{
    return measure(file, section, &(Packing){0}, error);
}

/* libdeflate is the fastest (docs/measurements.md), but wants all of its input at once. */
static bool inflate_zlib(const ElfFile *file, const Packing *packing, void *out)
{
    /* No code for a byte is longer than 15 bits, so a damaged header cannot ask for much more. */
    uint64_t stored_size = MIN(packing->stored_size, 2 * packing->size + WINDOW_BYTES);
    g_autofree void *stored = allocate(stored_size);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = inflater && elf_file_read(file, packing->offset, stored_size, stored) &&
                    libdeflate_zlib_decompress(inflater, stored, stored_size, out, packing->size,
                                               NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

/* A linker that compresses on many threads writes many frames. */
static bool inflate_zstd(const ElfFile *file, const Packing *packing, void *out)
{
    g_autofree void *window = g_malloc(WINDOW_BYTES);
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer from = {window, 0, 0};
    ZSTD_outBuffer to = {out, packing->size, 0};
    uint64_t taken = 0;
    size_t wanted = 1; /* 0 at the end of a frame */
    while (stream && !ZSTD_isError(wanted) && (wanted > 0 || to.pos < to.size)) {
        if (from.pos == from.size) {
            from = (ZSTD_inBuffer){window, MIN(packing->stored_size - taken, WINDOW_BYTES), 0};
            if (!elf_file_read(file, packing->offset + taken, from.size, window))
                break;
            taken += from.size;
        }
        size_t before = from.pos + to.pos;
        wanted = ZSTD_decompressStream(stream, &to, &from);
        if (from.pos + to.pos == before)
            break;
    }
    ZSTD_freeDStream(stream);
    return wanted == 0 && to.pos == to.size;
}

/* ---- Loading ---- */

typedef struct {
    const ElfFile *file;
    const Section *section;
    Packing packing;
    char *bytes;
    bool is_read;
} Load;

/* Inflating a section cannot be shared, but a second worker can clear the pages ahead of it. */
static void run_load(unsigned index, void *loads)
{
    Load *load = (Load *)loads + index / 2;
    const Packing *packing = &load->packing;
    if (index % 2 == 1)
        advise(load->bytes, packing->size, ADVICE_POPULATE);
    else if (packing->codec == CODEC_ZLIB)
        load->is_read = inflate_zlib(load->file, packing, load->bytes);
    else if (packing->codec == CODEC_ZSTD)
        load->is_read = inflate_zstd(load->file, packing, load->bytes);
    else
        load->is_read = elf_file_read(load->file, packing->offset, packing->size, load->bytes);
}

/* In a damaged file two sections may be one, and the first block stays. */
static void keep_block(const Load *load)
{
    Block block = block_for(load->section);
    block.bytes = (Bytes){load->bytes, load->packing.size};
    if (load->is_read && !g_hash_table_contains(load->file->blocks, &block))
        g_hash_table_add(load->file->blocks, g_memdup2(&block, sizeof block));
    else
        g_free(load->bytes);
}

bool elf_file_load(const ElfFile *file, const Section *const *sections, size_t count, unsigned jobs,
                   GError **error)
{
    g_autofree Load *loads = g_new0(Load, count);
    unsigned wanted = 0;
    for (size_t i = 0; i < count; i++) {
        if (elf_file_loaded(file, sections[i]))
            continue;
        loads[wanted] = (Load){file, sections[i]};
        if (!measure(file, sections[i], &loads[wanted++].packing, error))
            return false;
    }
    uint64_t bytes = 0;
    for (unsigned i = 0; i < wanted; i++) {
        loads[i].bytes = allocate(loads[i].packing.size);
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
        keep_block(load);
        if (is_whole && !load->is_read)
            is_whole = elf_file_fail(file, error, "cannot %s %s",
                                     load->packing.codec ? "inflate" : "read", load->section->name);
    }
    return is_whole;
}

bool elf_file_section_bytes(const ElfFile *file, const Section *section, Bytes *out, GError **error)
{
    bool is_read = elf_file_loaded(file, section) || elf_file_load(file, &section, 1, 1, error);
    *out = *elf_file_loaded(file, is_read ? section : NULL);
    return is_read;
}

bool elf_file_bytes(const ElfFile *file, const char *name, Bytes *out, GError **error)
{
    return elf_file_section_bytes(file, elf_file_section(file, name), out, error);
}

uint64_t elf_file_section_size(const ElfFile *file, const Section *section, GError **error)
{
    Bytes bytes = {NULL, section->size};
    if (section->is_compressed)
        elf_file_section_bytes(file, section, &bytes, error);
    return bytes.size;
}
