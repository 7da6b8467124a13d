/* Reads a section from its file, and inflates it if it is compressed. */
#pragma once

#include "elf_file.h"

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

/* Fills all `packing->size` bytes of `out`, or fails. Safe from any thread. */
bool inflate_section(const ElfFile *file, const Packing *packing, void *out);
