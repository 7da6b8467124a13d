#include "elf_file.h"

#include "symtab/bounds.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_STRING = 1 << 20
};

bool elf_file_fail(const ElfFile *file, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, ELF_FILE_ERROR, ELF_FILE_DAMAGED, "%s: %s", file->path, cause);
    return false;
}

static FileStamp stamp_of(const struct stat *status)
{
    return (FileStamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                       status->st_mtim.tv_sec * INT64_C(1000000000) + status->st_mtim.tv_nsec};
}

unsigned stamp_hash(const void *stamp)
{
    return g_int64_hash(&((const FileStamp *)stamp)->inode);
}

gboolean stamp_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(FileStamp)) == 0;
}

bool elf_file_holds(const ElfFile *file, uint64_t offset, uint64_t size)
{
    return offset <= file->stamp.size && size <= file->stamp.size - offset;
}

static bool read_segments(ElfFile *file, GError **error)
{
    size_t count = 0;
    if (elf_getphdrnum(file->elf, &count) != 0 ||
        !elf_file_holds(file, file->header.e_phoff,
                        (uint64_t)file->header.e_phnum * file->header.e_phentsize))
        return elf_file_fail(file, error, "truncated in its program headers");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(file->elf, (int)i, &segment))
            return elf_file_fail(file, error, "damaged program headers: %s", elf_errmsg(-1));
        g_array_append_val(file->segments, segment);
    }
    return true;
}

/* libelf opens a truncated file as one that has no sections, so measure it here. */
static bool check_sections(ElfFile *file, GError **error)
{
    const GElf_Ehdr *header = &file->header;
    if (header->e_shoff == 0) {
        FOR_EACH (const GElf_Phdr, segment, file->segments)
            if (segment->p_type == PT_LOAD &&
                !elf_file_holds(file, segment->p_offset, segment->p_filesz))
                return elf_file_fail(file, error, "truncated in a segment");
        return true;
    }
    if (!elf_file_holds(file, header->e_shoff,
                        (uint64_t)MAX(header->e_shnum, 1) * header->e_shentsize))
        return elf_file_fail(file, error, "truncated before the end of its section headers");
    if (elf_getshdrstrndx(file->elf, &file->section_names) != 0 ||
        !elf_strptr(file->elf, file->section_names, 0))
        return elf_file_fail(file, error, "damaged section names");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr entry;
        if (!gelf_getshdr(section, &entry) ||
            !elf_strptr(file->elf, file->section_names, entry.sh_name))
            return elf_file_fail(file, error, "damaged section headers");
        if (entry.sh_type != SHT_NOBITS && !elf_file_holds(file, entry.sh_offset, entry.sh_size))
            return elf_file_fail(file, error, "section %s lies past the end of the file",
                                 elf_file_section_name(file, &entry));
    }
    return true;
}

static bool read_headers(ElfFile *file, GError **error)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return elf_file_fail(file, error, "damaged ELF header");
    return read_segments(file, error) && check_sections(file, error);
}

static void loaded_section_free(void *data)
{
    g_free((char *)((LoadedSection *)data)->bytes.data);
    g_free(data);
}

static unsigned chunk_hash(const void *data)
{
    const Chunk *chunk = data;
    return (unsigned)(chunk->offset * 31 + chunk->size);
}

static gboolean chunk_equal(const void *left, const void *right)
{
    const Chunk *a = left, *b = right;
    return a->offset == b->offset && a->size == b->size && a->type == b->type;
}

static void chunk_free(void *chunk)
{
    g_free(((Chunk *)chunk)->bytes);
    g_free(chunk);
}

static ElfFile *elf_file_new(const char *path)
{
    ElfFile *file = g_new0(ElfFile, 1);
    file->path = g_strdup(path);
    file->fd = -1;
    file->segments = ARRAY_OF(GElf_Phdr, NULL);
    file->sections = g_hash_table_new_full(NULL, NULL, NULL, loaded_section_free);
    file->chunks = g_hash_table_new_full(chunk_hash, chunk_equal, chunk_free, NULL);
    return file;
}

static ElfFile *fail_to_open(const char *path, ElfFileError code, const char *cause, GError **error)
{
    g_set_error(error, ELF_FILE_ERROR, code, "%s: %s", path, cause);
    return NULL;
}

ElfFile *elf_file_open(const char *path, GError **error)
{
    /* Look before opening: merely opening a device can have an effect. */
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_to_open(path,
                            errno == EACCES || errno == EIO || errno == ESTALE ? ELF_FILE_UNREADABLE
                                                                               : ELF_FILE_ABSENT,
                            g_strerror(errno), error);
    if (!S_ISREG(status.st_mode))
        return fail_to_open(path, ELF_FILE_NOT_REGULAR, "not a regular file", error);

    return elf_file_open_regular(path, error);
}

ElfFile *elf_file_open_regular(const char *path, GError **error)
{
    g_autoptr(ElfFile) file = elf_file_new(path);
    struct stat status;
    char magic[SELFMAG] = {0};
    file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (file->fd < 0 || pread(file->fd, magic, SELFMAG, 0) < 0)
        return fail_to_open(path, ELF_FILE_UNREADABLE, g_strerror(errno), error);
    if (memcmp(magic, ELFMAG, SELFMAG) != 0 || fstat(file->fd, &status) != 0)
        return fail_to_open(path, ELF_FILE_NOT_ELF, "not an ELF file", error);

    file->stamp = stamp_of(&status);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    return read_headers(file, error) ? g_steal_pointer(&file) : NULL;
}

ElfFile *elf_file_open_image(const char *name, void *image, size_t size, GError **error)
{
    g_autoptr(ElfFile) file = elf_file_new(name);
    file->image = image;
    file->stamp.size = size;
    file->elf = elf_memory(image, size);
    return read_headers(file, error) ? g_steal_pointer(&file) : NULL;
}

void elf_file_close(ElfFile *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    g_hash_table_unref(file->sections);
    g_hash_table_unref(file->chunks);
    g_array_unref(file->segments);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

static gboolean is_quick_to_read(void *section G_GNUC_UNUSED, void *loaded,
                                 void *data G_GNUC_UNUSED)
{
    return !((const LoadedSection *)loaded)->is_inflated;
}

static gboolean is_plain_chunk(void *chunk, void *same G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return ((const Chunk *)chunk)->type == ELF_T_NUM;
}

void elf_file_keep_inflated(ElfFile *file)
{
    g_hash_table_foreach_remove(file->sections, is_quick_to_read, NULL);
    g_hash_table_foreach_remove(file->chunks, is_plain_chunk, NULL);
}

size_t elf_file_held_bytes(const ElfFile *file)
{
    size_t bytes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, file->sections);
    for (void *loaded = NULL; g_hash_table_iter_next(&each, NULL, &loaded);)
        bytes += ((const LoadedSection *)loaded)->bytes.size;
    g_hash_table_iter_init(&each, file->chunks);
    for (void *chunk = NULL; g_hash_table_iter_next(&each, &chunk, NULL);)
        bytes += ((const Chunk *)chunk)->size;
    return bytes;
}

bool elf_file_check_unchanged(const ElfFile *file, GError **error)
{
    struct stat status;
    FileStamp now = stat(file->path, &status) == 0 ? stamp_of(&status) : (FileStamp){0};
    return stamp_equal(&now, &file->stamp) || elf_file_fail(file, error, "changed during the scan");
}

const char *elf_file_section_name(const ElfFile *file, const GElf_Shdr *header)
{
    return elf_strptr(file->elf, file->section_names, header->sh_name) ?: "";
}

bool section_name_is_gnu_compressed(const char *name)
{
    return strncmp(name, ".zdebug", strlen(".zdebug")) == 0;
}

Elf_Scn *elf_file_section(const ElfFile *file, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS || header.sh_size == 0)
            continue;
        const char *own = elf_file_section_name(file, &header);
        if (section_name_is_gnu_compressed(own) ? strcmp(own + 2, name + 1) == 0
                                                : strcmp(own, name) == 0)
            return section;
    }
    return NULL;
}

Elf_Scn *elf_file_section_of_type(const ElfFile *file, GElf_Word type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type && header.sh_size > 0)
            return section;
    }
    return NULL;
}

const GElf_Phdr *elf_file_segment_at(const ElfFile *file, uint64_t address)
{
    FOR_EACH (const GElf_Phdr, segment, file->segments)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

bool elf_file_is_code(const ElfFile *file, uint64_t address)
{
    const GElf_Phdr *segment = elf_file_segment_at(file, address);
    return segment && (segment->p_flags & PF_X);
}

GArray *elf_file_code_bounds(const ElfFile *file)
{
    GArray *code = ARRAY_OF(Bounds, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            g_array_append_val(code, ((Bounds){header.sh_addr, header.sh_addr + header.sh_size}));
    }
    for (unsigned i = 0; file->header.e_shoff == 0 && i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            g_array_append_val(code,
                               ((Bounds){segment->p_vaddr, segment->p_vaddr + segment->p_memsz}));
    }
    bounds_merge(code);
    return code;
}

char *elf_file_string_at(const ElfFile *file, uint64_t offset)
{
    for (size_t size = 256; elf_file_holds(file, offset, 1) && size <= LONGEST_STRING; size *= 16) {
        g_autofree char *text = g_malloc(size);
        ssize_t got = pread(file->fd, text, size, (off_t)offset);
        if (got > 0 && memchr(text, 0, (size_t)got))
            return g_strdup(text);
    }
    return NULL;
}

GArray *elf_file_dynamic(const ElfFile *file)
{
    g_autoptr(GArray) entries = ARRAY_OF(GElf_Dyn, NULL);
    FOR_EACH (const GElf_Phdr, segment, file->segments) {
        if (segment->p_type != PT_DYNAMIC)
            continue;
        Elf_Data *data = elf_file_data_at(file, segment->p_vaddr, segment->p_filesz, ELF_T_DYN);
        if (!data)
            return NULL;
        GElf_Dyn entry;
        for (int n = 0; gelf_getdyn(data, n, &entry) && entry.d_tag != DT_NULL; n++)
            g_array_append_val(entries, entry);
        break;
    }
    return g_steal_pointer(&entries);
}

uint64_t dynamic_value(const GArray *dynamic, int64_t tag)
{
    FOR_EACH (const GElf_Dyn, dyn, dynamic)
        if (dyn->d_tag == tag)
            return dyn->d_un.d_val;
    return 0;
}

char *build_id_to_hex(const void *id, size_t length)
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < length; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)id)[i]);
    return g_string_free(hex, false);
}

char *elf_file_build_id(const ElfFile *file)
{
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(file->elf, &id);
    return length > 1 ? build_id_to_hex(id, (size_t)length) : NULL;
}
