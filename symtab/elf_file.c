#include "elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Real sections inflate by a factor of 82 at most. */
#define ALWAYS_INFLATED_BYTES (UINT64_C(32) << 20)
#define LARGEST_SECTION_BYTES (UINT64_C(16) << 30)
enum {
    LARGEST_INFLATION = 200,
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

static bool holds(const ElfFile *file, uint64_t offset, uint64_t size)
{
    return offset <= file->stamp.size && size <= file->stamp.size - offset;
}

static bool read_segments(ElfFile *file, GError **error)
{
    size_t count = 0;
    if (elf_getphdrnum(file->elf, &count) != 0 ||
        !holds(file, file->header.e_phoff,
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
        for (unsigned i = 0; i < file->segments->len; i++) {
            const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
            if (segment->p_type == PT_LOAD && !holds(file, segment->p_offset, segment->p_filesz))
                return elf_file_fail(file, error, "truncated in a segment");
        }
        return true;
    }
    if (!holds(file, header->e_shoff, (uint64_t)MAX(header->e_shnum, 1) * header->e_shentsize))
        return elf_file_fail(file, error, "truncated before the end of its section headers");
    if (elf_getshdrstrndx(file->elf, &file->section_names) != 0 ||
        !elf_strptr(file->elf, file->section_names, 0))
        return elf_file_fail(file, error, "damaged section names");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr entry;
        if (!gelf_getshdr(section, &entry) ||
            !elf_strptr(file->elf, file->section_names, entry.sh_name))
            return elf_file_fail(file, error, "damaged section headers");
        if (entry.sh_type != SHT_NOBITS && !holds(file, entry.sh_offset, entry.sh_size))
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

static ElfFile *elf_file_new(const char *path)
{
    ElfFile *file = g_new0(ElfFile, 1);
    file->path = g_strdup(path);
    file->fd = -1;
    file->segments = g_array_new(false, false, sizeof(GElf_Phdr));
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
        return fail_to_open(path, errno == EACCES ? ELF_FILE_UNREADABLE : ELF_FILE_ABSENT,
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
    g_array_unref(file->segments);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

bool elf_file_check_unchanged(const ElfFile *file, GError **error)
{
    struct stat status;
    FileStamp now = fstat(file->fd, &status) == 0 ? stamp_of(&status) : (FileStamp){0};
    return memcmp(&now, &file->stamp, sizeof now) == 0 ||
           elf_file_fail(file, error, "changed during the scan");
}

const char *elf_file_section_name(const ElfFile *file, const GElf_Shdr *header)
{
    return elf_strptr(file->elf, file->section_names, header->sh_name) ?: "";
}

/* The old GNU compression renames .debug_x to .zdebug_x. */
static bool is_gnu_compressed(const char *name)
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
        if (is_gnu_compressed(own) ? strcmp(own + 2, name + 1) == 0 : strcmp(own, name) == 0)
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

/* The size after inflating, or 0 for a section that is not compressed. */
static uint64_t inflated_size(const ElfFile *file, Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Chdr compression;
    if (header->sh_flags & SHF_COMPRESSED)
        return gelf_getchdr(section, &compression) ? MAX(compression.ch_size, 1) : UINT64_MAX;
    if (is_gnu_compressed(elf_file_section_name(file, header))) {
        ssize_t size = dwelf_scn_gnu_compressed_size(section);
        return size > 0 ? (uint64_t)size : 0;
    }
    return 0;
}

bool elf_file_check_inflation(const ElfFile *file, Elf_Scn *section, GError **error)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return elf_file_fail(file, error, "damaged section headers");
    uint64_t size = header.sh_size > LARGEST_SECTION_BYTES ? header.sh_size
                                                           : inflated_size(file, section, &header);
    if (size > LARGEST_SECTION_BYTES ||
        (size > ALWAYS_INFLATED_BYTES && size / LARGEST_INFLATION > header.sh_size))
        return elf_file_fail(file, error,
                             "section %s would take %" G_GUINT64_FORMAT " bytes, past the limit",
                             elf_file_section_name(file, &header), size);
    return true;
}

Elf_Data *elf_file_data(const ElfFile *file, Elf_Scn *section, GError **error)
{
    GElf_Shdr header;
    if (!elf_file_check_inflation(file, section, error) || !gelf_getshdr(section, &header))
        return NULL;
    const char *name = elf_file_section_name(file, &header);
    if (inflated_size(file, section, &header) > 0) {
        bool is_standard = header.sh_flags & SHF_COMPRESSED;
        if ((is_standard ? elf_compress : elf_compress_gnu)(section, 0, 0) < 0) {
            elf_file_fail(file, error, "cannot inflate %s: %s (zstd needs elfutils 0.189 or later)",
                          name, elf_errmsg(-1));
            return NULL;
        }
    }
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || (!data->d_buf && data->d_size > 0)) {
        elf_file_fail(file, error, "cannot read %s: %s", name, elf_errmsg(-1));
        return NULL;
    }
    return data;
}

bool elf_file_bytes(const ElfFile *file, const char *name, Bytes *out, GError **error)
{
    *out = (Bytes){"", 0};
    Elf_Scn *section = elf_file_section(file, name);
    if (!section)
        return true;
    const Elf_Data *data = elf_file_data(file, section, error);
    if (data && data->d_size > 0)
        *out = (Bytes){data->d_buf, data->d_size};
    return data != NULL;
}

const GElf_Phdr *elf_file_segment_at(const ElfFile *file, uint64_t address)
{
    for (unsigned i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool elf_file_is_code(const ElfFile *file, uint64_t address)
{
    const GElf_Phdr *segment = elf_file_segment_at(file, address);
    return segment && (segment->p_flags & PF_X);
}

Elf_Data *elf_file_data_at(const ElfFile *file, uint64_t address, uint64_t size, Elf_Type type)
{
    const GElf_Phdr *segment = elf_file_segment_at(file, address);
    if (!segment || size == 0 || size > segment->p_filesz ||
        address - segment->p_vaddr > segment->p_filesz - size)
        return NULL;
    uint64_t offset = segment->p_offset + (address - segment->p_vaddr);
    if (!holds(file, offset, size))
        return NULL;
    return elf_getdata_rawchunk(file->elf, (int64_t)offset, size, type);
}

char *elf_file_string_at(const ElfFile *file, uint64_t offset)
{
    for (size_t size = 256; holds(file, offset, 1) && size <= LONGEST_STRING; size *= 16) {
        g_autofree char *text = g_malloc(size);
        ssize_t got = pread(file->fd, text, size, (off_t)offset);
        if (got > 0 && memchr(text, 0, (size_t)got))
            return g_strdup(text);
    }
    return NULL;
}

GArray *elf_file_dynamic(const ElfFile *file)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(GElf_Dyn));
    for (unsigned i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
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
    for (unsigned i = 0; i < dynamic->len; i++)
        if (g_array_index(dynamic, GElf_Dyn, i).d_tag == tag)
            return g_array_index(dynamic, GElf_Dyn, i).d_un.d_val;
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
