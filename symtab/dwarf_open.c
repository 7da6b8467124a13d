/*
 * Opens DWARF. Given a file, libdw would inflate every section that it knows for each thread, drop
 * in silence those that fail, and open a dwz file by any path that the link holds. So the sections
 * are loaded here, and it is shown a handle on the file in which they are all that has a name.
 */
#include "debug_file.h"
#include "dwarf_private.h"
#include "kept_files.h"

#include <dwarf.h>
#include <string.h>

static const char *const section_names[] = {
    [DEBUG_INFO] = ".debug_info",
    [DEBUG_STRINGS] = ".debug_str",
    [DEBUG_LINES] = ".debug_line",
    [DEBUG_LINE_STRINGS] = ".debug_line_str",
    [DEBUG_STRING_OFFSETS] = ".debug_str_offsets",
    ".debug_types",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_abbrev",
    ".debug_addr",
};
G_STATIC_ASSERT(G_N_ELEMENTS(section_names) == DWARF_SECTIONS);

/* A debug file that was there may have become unreadable. */
static void open_dwarf_files(Reader *reader)
{
    reader->dwarf = !reader->debug || elf_file_section(reader->main, ".debug_info") ? reader->main
                                                                                    : reader->debug;
    g_autoptr(GError) error = NULL;
    if (!debug_file_open_common(reader->scope, reader->dwarf, &reader->common, &error))
        reader_note_gap(reader, GAP_DWARF, &error);
    ElfFile *kept =
        reader->common ? kept_files_take(reader->scope->kept, &reader->common->stamp) : NULL;
    if (kept) {
        elf_file_close(reader->common);
        reader->common = kept;
    }
}

const ElfFile *reader_dwarf_file(Reader *reader)
{
    if (!reader->dwarf && reader->object->has_dwarf)
        open_dwarf_files(reader);
    return reader->dwarf;
}

bool reader_note_dwarf_error(Reader *reader)
{
    g_autofree char *cause =
        g_strconcat("cannot read its DWARF: ", dwarf_errmsg(0) ?: "damaged entries", NULL);
    return reader_note_damage(reader, reader->dwarf, GAP_DWARF, cause);
}

static bool load_image(const ElfFile *file, bool with_lines, unsigned jobs, DwarfImage *image,
                       GError **error)
{
    const Section **sections = image->sections;
    for (size_t i = 0; i < DWARF_SECTIONS; i++)
        sections[i] =
            i != DEBUG_LINES || with_lines ? elf_file_section(file, section_names[i]) : NULL;
    if (!elf_file_load(file, sections, DWARF_SECTIONS, jobs, error))
        return false;
    image->file = file;
    for (size_t i = 0; i < DWARF_SECTIONS; i++) {
        Bytes bytes = image->contents[i] = *elf_file_loaded(file, sections[i]);
        /* libdw hands out a string without looking for its end. */
        if ((i == DEBUG_STRINGS || i == DEBUG_LINE_STRINGS) && !bytes_end_in_nul(bytes))
            return elf_file_fail(file, error, "damaged %s", section_names[i]);
    }
    return true;
}

bool reader_load_dwarf(Reader *reader, bool with_lines, DwarfImages *images)
{
    *images = (DwarfImages){0};
    const ElfFile *file = reader_dwarf_file(reader);
    unsigned jobs = reader->scope->request.jobs;
    g_autoptr(GError) error = NULL;
    if (!file)
        return false;
    if (!load_image(file, with_lines, jobs, &images->own, &error) ||
        (reader->common && !load_image(reader->common, with_lines, jobs, &images->common, &error)))
        return reader_note_gap(reader, GAP_DWARF, &error);
    return true;
}

/* Older versions of libdw ask for a section's data, and newer ones for its raw data. */
static bool lend_bytes(Elf_Scn *section, Bytes bytes)
{
    Elf_Data *views[] = {elf_getdata(section, NULL), elf_rawdata(section, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        if (!views[i])
            return false;
        views[i]->d_buf = (void *)bytes.data;
        views[i]->d_size = bytes.size;
    }
    return true;
}

/* A section that was loaded is made empty, so that libelf reads none of it, and is then filled. */
static bool show_section(const DwarfImage *image, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    for (size_t i = 0; i < DWARF_SECTIONS; i++) {
        if (image->contents[i].size == 0 ||
            image->sections[i] != elf_file_section_at(image->file, elf_ndxscn(section)))
            continue;
        header = (GElf_Shdr){.sh_name = header.sh_name, .sh_type = SHT_PROGBITS};
        return gelf_update_shdr(section, &header) && lend_bytes(section, image->contents[i]);
    }
    header.sh_name = 0;
    return gelf_update_shdr(section, &header);
}

/* libdw looks for split DWARF beside the file of the descriptor. */
static Dwarf *begin_dwarf(const DwarfImage *image)
{
    Elf *elf = elf_begin(image->file->fd, ELF_C_READ, NULL);
    bool is_made = elf != NULL;
    for (Elf_Scn *section = NULL; is_made && (section = elf_nextscn(elf, section));)
        is_made = show_section(image, section);
    Dwarf *dwarf = is_made ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        elf_end(elf);
    return dwarf;
}

static void end_dwarf(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}

DwarfHandle *dwarf_handle_open(const DwarfImages *images)
{
    DwarfHandle handle = {begin_dwarf(&images->own)};
    if (!handle.own)
        return NULL;
    /* This fails for a dwz file of strings alone, which unit_string() reads by itself. */
    handle.common = images->common.file ? begin_dwarf(&images->common) : NULL;
    if (handle.common)
        dwarf_setalt(handle.own, handle.common);
    return g_memdup2(&handle, sizeof handle);
}

void dwarf_handle_close(DwarfHandle *handle)
{
    end_dwarf(handle->own);
    end_dwarf(handle->common);
    g_free(handle);
}

static const char *common_string(Bytes strings, const Dwarf_Attribute *attribute)
{
    uint8_t offset_size = 0;
    Dwarf_Die unit;
    if (!dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, &offset_size, NULL, NULL))
        return NULL;
    Dwarf_Attribute number = *attribute;
    number.form = offset_size == 8 ? DW_FORM_data8 : DW_FORM_data4;
    Dwarf_Word offset = 0;
    return dwarf_formudata(&number, &offset) == 0 && offset < strings.size ? strings.data + offset
                                                                           : NULL;
}

const char *unit_string(const Unit *unit, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(die, name, &attribute))
        return NULL;
    bool is_common = attribute.form == DW_FORM_GNU_strp_alt || attribute.form == DW_FORM_strp_sup;
    const char *text = is_common
                           ? common_string(unit->images->common.contents[DEBUG_STRINGS], &attribute)
                           : dwarf_formstring(&attribute);
    if (!text)
        reader_note_dwarf_error(unit->reader);
    return text;
}

char *unit_whole_path(const Unit *unit, const char *path)
{
    Dwarf_Die skeleton = unit->skeleton;
    const char *dir = path && *path != '/' ? unit_string(unit, &skeleton, DW_AT_comp_dir) : NULL;
    return dir ? g_strconcat(dir, "/", path, NULL) : g_strdup(path);
}
