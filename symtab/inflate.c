#include "inflate.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

typedef struct {
    const ElfFile *file;
    uint64_t offset, left;
    uint8_t *window;
} CompressedInput;

/* Reads on into the window. 0 at the end, and where the file cannot be read. */
static uint32_t read_more(CompressedInput *input)
{
    uint32_t size = (uint32_t)MIN(input->left, WINDOW_BYTES);
    if (!elf_file_read(input->file, input->offset, size, input->window))
        return 0;
    input->offset += size;
    input->left -= size;
    return size;
}

static bool inflate_zlib(CompressedInput *input, uint8_t *out, uint64_t size)
{
    g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_out = out;
    while (state->block_state != ISAL_BLOCK_FINISH) {
        if (state->avail_in == 0) {
            state->next_in = input->window;
            state->avail_in = read_more(input);
        }
        const uint8_t *was_in = state->next_in, *was_out = state->next_out;
        state->avail_out = (uint32_t)MIN(size - (uint64_t)(state->next_out - out), INT32_MAX);
        if (isal_inflate(state) != ISAL_DECOMP_OK ||
            (state->next_in == was_in && state->next_out == was_out))
            break;
    }
    return state->block_state == ISAL_BLOCK_FINISH && state->next_out == out + size;
}

/* A linker that compresses on many threads writes many frames. */
static bool inflate_zstd(CompressedInput *input, void *out, uint64_t size)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer from = {input->window, 0, 0};
    ZSTD_outBuffer to = {out, size, 0};
    size_t wanted = 1; /* 0 at the end of a frame */
    while (stream && !ZSTD_isError(wanted) && (wanted > 0 || to.pos < size)) {
        if (from.pos == from.size)
            from = (ZSTD_inBuffer){input->window, read_more(input), 0};
        size_t before = from.pos + to.pos;
        wanted = ZSTD_decompressStream(stream, &to, &from);
        if (from.pos + to.pos == before)
            break;
    }
    ZSTD_freeDStream(stream);
    return wanted == 0 && to.pos == size;
}

bool inflate_section(const ElfFile *file, const Packing *packing, void *out)
{
    if (packing->codec == CODEC_NONE)
        return elf_file_read(file, packing->offset, packing->size, out);
    g_autofree uint8_t *window = g_malloc(WINDOW_BYTES);
    CompressedInput input = {file, packing->offset, packing->stored_size, window};
    return packing->codec == CODEC_ZLIB ? inflate_zlib(&input, out, packing->size)
                                        : inflate_zstd(&input, out, packing->size);
}
