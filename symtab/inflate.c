#include "inflate.h"
#include "large_block.h"

#include <libdeflate.h>
#include <zstd.h>

/* libdeflate is the fastest (docs/measurements.md), but wants all of its input at once. */
static bool inflate_zlib(const ElfFile *file, const Packing *packing, void *out)
{
    /* No code for a byte is longer than 15 bits, so a damaged header cannot ask for much more. */
    uint64_t stored_size = MIN(packing->stored_size, 2 * packing->size + WINDOW_BYTES);
    g_autofree void *stored = large_block_new(stored_size);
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

bool inflate_section(const ElfFile *file, const Packing *packing, void *out)
{
    if (packing->codec == CODEC_NONE)
        return elf_file_read(file, packing->offset, packing->size, out);
    return packing->codec == CODEC_ZLIB ? inflate_zlib(file, packing, out)
                                        : inflate_zstd(file, packing, out);
}
