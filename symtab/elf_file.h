/*
 * One ELF file, opened so that nothing in it can hang or crash the reader: it must be a regular
 * file, it is read and not mapped, and its sections are measured before they are inflated.
 */
#pragma once

#include "symtab/bounds.h"
#include "symtab/scope.h"

#include <gelf.h>
#include <string.h>

#define ELF_FILE_ERROR (g_quark_from_static_string("elf-file"))

typedef enum {
    ELF_FILE_ABSENT,
    ELF_FILE_NOT_REGULAR,
    ELF_FILE_NOT_ELF,
    ELF_FILE_UNREADABLE,
    ELF_FILE_DAMAGED,
} ElfFileError;

/* How much is read at a time of what is only scanned. It stays in the processor's cache. */
enum {
    WINDOW_BYTES = 128 << 10
};

/* Bytes that belong to the ElfFile. */
typedef struct {
    const char *data;
    size_t size;
} Bytes;

/* Can every string in such a table be read to its end? */
static inline bool bytes_end_in_nul(Bytes bytes)
{
    return bytes.size == 0 || bytes.data[bytes.size - 1] == '\0';
}

static inline uint32_t read_word(const char *at, bool is_big_endian)
{
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    return is_big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

/* A section, or any other stretch of the file that is to be read as one. */
typedef struct {
    const char *name;
    uint64_t offset, size; /* in the file; the size is 0 if the file holds none of it */
    bool is_compressed;
    GElf_Shdr header;
    Bounds bounds;         /* where those bytes are loaded; empty if they are not */
    bool is_code, is_data; /* of those that are. Data is the program's own, or relocations */
} Section;

typedef struct {
    char *path; /* on the host */
    int fd;     /* -1 for an image in memory */
    void *image;
    Elf *elf;
    GElf_Ehdr header;
    FileStamp stamp;
    GArray *segments;   /* GElf_Phdr */
    GArray *sections;   /* Section, by index. Without section headers, the loaded segments */
    GArray *dynamic;    /* GElf_Dyn; none for a static program, and NULL if they are damaged */
    GHashTable *blocks; /* Block: the contents that are in memory */
} ElfFile;

ElfFile *elf_file_open(const char *path, GError **error);

/* For a path that was just seen to be a regular file. */
ElfFile *elf_file_open_regular(const char *path, GError **error);

/* Takes `image`, even on failure. `name` is for messages. */
ElfFile *elf_file_open_image(const char *name, void *image, size_t size, GError **error);

void elf_file_close(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

/* For tables whose keys are FileStamps. */
unsigned stamp_hash(const void *stamp);
gboolean stamp_equal(const void *a, const void *b);

/* Sets ELF_FILE_DAMAGED, with the file's name in front. Returns false. */
bool elf_file_fail(const ElfFile *file, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Fails if the file has been written to or replaced since it was opened. */
bool elf_file_check_unchanged(const ElfFile *file, GError **error);

/* The first section of that name or type that has contents; NULL if there is none. */
const Section *elf_file_section(const ElfFile *file, const char *name);
const Section *elf_file_section_of_type(const ElfFile *file, GElf_Word type);

/* The section of that index; NULL if there is none. */
const Section *elf_file_section_at(const ElfFile *file, size_t index);

static inline bool elf_file_has_section_headers(const ElfFile *file)
{
    return file->header.e_shoff != 0;
}

bool elf_file_holds(const ElfFile *file, uint64_t offset, uint64_t size);

/* The first of that type; NULL if there is none. */
const GElf_Phdr *elf_file_segment_of_type(const ElfFile *file, GElf_Word type);

/* The PT_LOAD segment that holds `address` in memory; NULL if none does. */
const GElf_Phdr *elf_file_segment_at(const ElfFile *file, uint64_t address);
bool elf_file_is_code(const ElfFile *file, uint64_t address);

/* The value of the first dynamic entry with this tag, or 0. */
uint64_t elf_file_dynamic_value(const ElfFile *file, int64_t tag);

/* In hexadecimal; NULL if it has none. The caller frees. */
char *elf_file_build_id(const ElfFile *file);
char *build_id_to_hex(const void *id, size_t length);

/* ---- Whole sections, inflated, which stay in memory. A NULL section is an empty one ---- */

/* An empty table for ElfFile.blocks. */
GHashTable *blocks_new(void);

/* Fails if the section would inflate past the limits. */
bool elf_file_check_inflation(const ElfFile *file, const Section *section, GError **error);

/* They are empty on failure. */
bool elf_file_section_bytes(const ElfFile *file, const Section *section, Bytes *out,
                            GError **error);
bool elf_file_bytes(const ElfFile *file, const char *name, Bytes *out, GError **error);

/* How many they are, without loading more than it must; 0 if they cannot be read. */
uint64_t elf_file_section_size(const ElfFile *file, const Section *section, GError **error);

/* Reads several side by side. */
bool elf_file_load(const ElfFile *file, const Section *const *sections, size_t count, unsigned jobs,
                   GError **error);

/* The section's bytes if they are in memory; else NULL. */
const Bytes *elf_file_loaded(const ElfFile *file, const Section *section);

/* Frees the Bytes that are not worth keeping for a later round. */
void elf_file_trim(ElfFile *file);

/* How much of its contents is in memory. */
size_t elf_file_held_bytes(const ElfFile *file);

/* ---- Parts of the file ---- */

/* Copies all `size` bytes, or fails. Safe from any thread. */
bool elf_file_read(const ElfFile *file, uint64_t offset, size_t size, void *out);

/* Likewise from a section, which is loaded only if it is compressed. False past its end. */
bool elf_file_read_in(const ElfFile *file, const Section *section, uint64_t offset, size_t size,
                      void *out);

/* Puts items of that type, as the file has them, into this machine's byte order. */
bool elf_file_convert(const ElfFile *file, void *items, size_t size, Elf_Type type);

/* The string at a file offset, without reading the table around it. The caller frees. */
char *elf_file_string_at(const ElfFile *file, uint64_t offset);

/* `window` lasts for the visit, and lies at `offset` in its section. False ends the visits. */
typedef bool (*WindowVisitor)(Bytes window, uint64_t offset, void *data);

/*
 * Shows a section piece by piece, without keeping it. Each piece but the last ends in a NUL. False
 * if the visitor ended that, and with an error if the section cannot be read.
 */
bool elf_file_each_window(const ElfFile *file, const Section *section, WindowVisitor visit,
                          void *data, GError **error);

/* What the file holds from `address` to the end of its segment, which may be nothing. */
Section elf_file_rest_of_segment(const ElfFile *file, uint64_t address);

/* What the file holds for `size` bytes at `address`; NULL if it does not hold them all. */
const uint8_t *elf_file_bytes_at(const ElfFile *file, uint64_t address, uint64_t size);
