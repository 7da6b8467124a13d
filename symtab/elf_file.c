#include "elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool name_is_gnu_compressed(const char *name)
{
    return g_str_has_prefix(name, ".zdebug");
}

static Section section_of(const char *name, GElf_Shdr header)
{
    Section section = {name, header.sh_offset, .header = header};
    section.size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
    section.is_compressed = (header.sh_flags & SHF_COMPRESSED) || name_is_gnu_compressed(name);
    if (!(header.sh_flags & SHF_ALLOC) || header.sh_addr + section.size <= header.sh_addr)
        return section;
    section.bounds = (Bounds){header.sh_addr, header.sh_addr + section.size};
    section.is_code = header.sh_flags & SHF_EXECINSTR;
    section.is_data = !section.is_code && !g_str_has_prefix(name, ".eh_frame") &&
                      (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_RELA);
    return section;
}

static bool take_segments_as_sections(ElfFile *file, GError **error)
{
    FOR_EACH (const GElf_Phdr, segment, file->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (!elf_file_holds(file, segment->p_offset, segment->p_filesz))
            return elf_file_fail(file, error, "truncated in a segment");
        Section section = {"a segment",
                           segment->p_offset,
                           segment->p_filesz,
                           .bounds = {segment->p_vaddr, segment->p_vaddr + segment->p_filesz},
                           .is_code = segment->p_flags & PF_X,
                           .is_data = true};
        g_array_append_val(file->sections, section);
    }
    return true;
}

/* libelf opens a truncated file as one that has no sections, so measure it here. */
static bool read_sections(ElfFile *file, GError **error)
{
    size_t names = 0;
    if (!elf_file_has_section_headers(file))
        return take_segments_as_sections(file, error);
    if (!elf_file_holds(file, file->header.e_shoff,
                        (uint64_t)MAX(file->header.e_shnum, 1) * file->header.e_shentsize))
        return elf_file_fail(file, error, "truncated before the end of its section headers");
    if (elf_getshdrstrndx(file->elf, &names) != 0 || !elf_strptr(file->elf, names, 0))
        return elf_file_fail(file, error, "damaged section names");
    g_array_append_val(file->sections, (Section){""}); /* no section has the index 0 */
    for (Elf_Scn *each = NULL; (each = elf_nextscn(file->elf, each));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(each, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
        if (!name)
            return elf_file_fail(file, error, "damaged section headers");
        if (header.sh_type != SHT_NOBITS && !elf_file_holds(file, header.sh_offset, header.sh_size))
            return elf_file_fail(file, error, "section %s lies past the end of the file", name);
        Section section = section_of(name, header);
        g_array_append_val(file->sections, section);
    }
    return true;
}

static GArray *read_dynamic(const ElfFile *file)
{
    g_autoptr(GArray) entries = ARRAY_OF(GElf_Dyn, NULL);
    const GElf_Phdr *segment = elf_file_segment_of_type(file, PT_DYNAMIC);
    if (!segment)
        return g_steal_pointer(&entries);
    Section rest = elf_file_rest_of_segment(file, segment->p_vaddr);
    Elf_Data *data =
        segment->p_filesz > 0 && segment->p_filesz <= rest.size
            ? elf_getdata_rawchunk(file->elf, (int64_t)rest.offset, segment->p_filesz, ELF_T_DYN)
            : NULL;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
        g_array_append_val(entries, entry);
    return data ? g_steal_pointer(&entries) : NULL;
}

static bool read_headers(ElfFile *file, GError **error)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return elf_file_fail(file, error, "damaged ELF header");
    if (!read_segments(file, error))
        return false;
    file->dynamic = read_dynamic(file);
    return read_sections(file, error);
}

static ElfFile *elf_file_new(const char *path)
{
    ElfFile *file = g_new0(ElfFile, 1);
    file->path = g_strdup(path);
    file->fd = -1;
    file->segments = ARRAY_OF(GElf_Phdr, NULL);
    file->sections = ARRAY_OF(Section, NULL);
    file->blocks = blocks_new();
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
    g_hash_table_unref(file->blocks);
    g_clear_pointer(&file->dynamic, g_array_unref);
    g_array_unref(file->sections);
    g_array_unref(file->segments);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

bool elf_file_check_unchanged(const ElfFile *file, GError **error)
{
    struct stat status;
    bool is_there = fstat(file->fd, &status) == 0 && status.st_nlink > 0;
    FileStamp now = is_there ? stamp_of(&status) : (FileStamp){0};
    return stamp_equal(&now, &file->stamp) || elf_file_fail(file, error, "changed during the scan");
}

const Section *elf_file_section(const ElfFile *file, const char *name)
{
    FOR_EACH (const Section, section, file->sections) {
        /* The old GNU compression renames .debug_x to .zdebug_x. */
        bool is_renamed = section->is_compressed && name_is_gnu_compressed(section->name);
        if (section->size > 0 && (is_renamed ? g_str_equal(section->name + strlen(".z"), name + 1)
                                             : g_str_equal(section->name, name)))
            return section;
    }
    return NULL;
}

const Section *elf_file_section_of_type(const ElfFile *file, GElf_Word type)
{
    FOR_EACH (const Section, section, file->sections)
        if (section->header.sh_type == type && section->header.sh_size > 0)
            return section;
    return NULL;
}

const Section *elf_file_section_at(const ElfFile *file, size_t index)
{
    return elf_file_has_section_headers(file) && index < file->sections->len
               ? &g_array_index(file->sections, Section, index)
               : NULL;
}

const GElf_Phdr *elf_file_segment_of_type(const ElfFile *file, GElf_Word type)
{
    FOR_EACH (const GElf_Phdr, segment, file->segments)
        if (segment->p_type == type)
            return segment;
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

uint64_t elf_file_dynamic_value(const ElfFile *file, int64_t tag)
{
    FOR_EACH (const GElf_Dyn, entry, file->dynamic)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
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
