/* Opens DWARF and finds its units, doing itself whatever libdw would do unsafely. */
#include "debug_file.h"
#include "reader_private.h"
#include "sysroot.h"

#include <dwarf.h>
#include <string.h>

static const char *const needed_sections[] = {
    ".debug_info", ".debug_abbrev", ".debug_str",    ".debug_line_str", ".debug_str_offsets",
    ".debug_line", ".debug_addr",   ".debug_ranges", ".debug_rnglists", ".debug_types",
};

static const ElfFile *file_with_dwarf(const Reader *reader)
{
    return !reader->debug || elf_file_section(reader->main, ".debug_info") ? reader->main
                                                                           : reader->debug;
}

const ElfFile *reader_dwarf_file(Reader *reader)
{
    const ElfFile *file = reader->object->has_dwarf ? file_with_dwarf(reader) : NULL;
    if (file && !reader->tried_common) {
        g_autoptr(GError) error = NULL;
        reader->tried_common = true;
        if (!debug_file_open_common(reader->scope, file, &reader->common, &error))
            reader_note_gap(reader, GAP_DWARF, &error);
    }
    return file;
}

/* libdw hands out a string without looking for its end. */
static bool check_strings_end(const ElfFile *file, const char *name, GError **error)
{
    Bytes strings;
    if (!elf_file_bytes(file, name, &strings, error))
        return false;
    return strings.size == 0 || strings.data[strings.size - 1] == '\0' ||
           elf_file_fail(file, error, "damaged %s", name);
}

/*
 * libdw inflates every section that it knows, drops in silence those that fail, and opens a dwz
 * file by any path that the link holds. So load what is needed here, and hide the rest from it.
 */
static bool prepare_sections(const ElfFile *file, GError **error)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(needed_sections); i++) {
        Elf_Scn *section = elf_file_section(file, needed_sections[i]);
        if (section && !elf_file_data(file, section, error))
            return false;
        g_ptr_array_add(needed, section);
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_STRTAB &&
            header.sh_type != SHT_SYMTAB && !g_ptr_array_find(needed, section, NULL) &&
            strstr(elf_file_section_name(file, &header), "debug") &&
            strcmp(elf_file_section_name(file, &header), ".gnu_debugdata") != 0) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    return check_strings_end(file, ".debug_str", error) &&
           check_strings_end(file, ".debug_line_str", error);
}

bool reader_note_dwarf_error(Reader *reader)
{
    g_autoptr(GError) error = NULL;
    elf_file_fail(file_with_dwarf(reader), &error, "cannot read its DWARF: %s",
                  dwarf_errmsg(0) ?: "damaged entries");
    return reader_note_gap(reader, GAP_DWARF, &error);
}

/* NULL if there is none or it cannot be read. */
static Dwarf *reader_dwarf(Reader *reader)
{
    const ElfFile *file = reader_dwarf_file(reader);
    if (!file || reader->tried_dwarf)
        return reader->dwarf;
    reader->tried_dwarf = true;

    g_autoptr(GError) error = NULL;
    if (!prepare_sections(file, &error) ||
        (reader->common && !prepare_sections(reader->common, &error))) {
        reader_note_gap(reader, GAP_DWARF, &error);
        return NULL;
    }
    reader->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!reader->dwarf) {
        reader_note_dwarf_error(reader);
        return NULL;
    }
    /* This fails for a dwz file of strings alone, which reader_die_string() reads by itself. */
    if (reader->common)
        reader->common_dwarf = dwarf_begin_elf(reader->common->elf, DWARF_C_READ, NULL);
    if (reader->common_dwarf)
        dwarf_setalt(reader->dwarf, reader->common_dwarf);
    return reader->dwarf;
}

static const char *common_string(Reader *reader, const Dwarf_Attribute *attribute)
{
    Bytes strings;
    uint8_t offset_size = 0;
    Dwarf_Die unit;
    if (!reader->common || !elf_file_bytes(reader->common, ".debug_str", &strings, NULL) ||
        !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, &offset_size, NULL, NULL))
        return NULL;
    Dwarf_Attribute number = *attribute;
    number.form = offset_size == 8 ? DW_FORM_data8 : DW_FORM_data4;
    Dwarf_Word offset = 0;
    if (dwarf_formudata(&number, &offset) != 0 || offset >= strings.size ||
        strings.data[strings.size - 1] != '\0')
        return NULL;
    return strings.data + offset;
}

const char *reader_die_string(Reader *reader, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(die, name, &attribute))
        return NULL;
    bool is_common = attribute.form == DW_FORM_GNU_strp_alt || attribute.form == DW_FORM_strp_sup;
    const char *text = is_common ? common_string(reader, &attribute) : dwarf_formstring(&attribute);
    if (!text)
        reader_note_dwarf_error(reader);
    return text;
}

/* Would libdw come to harm by opening this path? It would wait for ever on a FIFO. */
static bool check_split_candidate(const char *path, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(ElfFile) file = elf_file_open(path, &failure);
    if (!file && failure->code != ELF_FILE_ABSENT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
        if (!elf_file_check_inflation(file, section, error))
            return false;
    return !file || check_strings_end(file, ".debug_str.dwo", error);
}

static bool find_split_unit(Reader *reader, Dwarf_CU *unit, Dwarf_Die *skeleton, Dwarf_Die *split,
                            GError **error)
{
    const ElfFile *file = file_with_dwarf(reader);
    const char *name = reader_die_string(reader, skeleton, DW_AT_dwo_name)
                           ?: reader_die_string(reader, skeleton, DW_AT_GNU_dwo_name) ?: "";
    const char *compile_dir = reader_die_string(reader, skeleton, DW_AT_comp_dir) ?: ".";
    g_autofree char *real = sysroot_real_path("", file->path);
    g_autofree char *dir = g_path_get_dirname(real ?: file->path);
    g_autofree char *build_dir = g_canonicalize_filename(compile_dir, dir);
    g_autofree char *beside = g_canonicalize_filename(name, dir);
    g_autofree char *as_built = g_canonicalize_filename(name, build_dir);
    g_autofree char *package = g_strconcat(real ?: file->path, ".dwp", NULL);
    if (!check_split_candidate(beside, error) || !check_split_candidate(as_built, error) ||
        !check_split_candidate(package, error))
        return false;
    if (dwarf_cu_info(unit, NULL, NULL, NULL, split, NULL, NULL, NULL) != 0 || !split->addr)
        return elf_file_fail(file, error, "its split DWARF %s is missing, or from another build",
                             name);
    return true;
}

void reader_each_unit(Reader *reader, UnitVisitor visit, void *data)
{
    Dwarf *dwarf = reader_dwarf(reader);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die, split;
    uint8_t type = 0;
    int result = 1;
    while (dwarf && (result = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL)) == 0) {
        g_autoptr(GError) error = NULL;
        if (!die.addr || dwarf_tag(&die) == DW_TAG_invalid) {
            reader_note_dwarf_error(reader);
        } else if (type == DW_UT_compile || type == DW_UT_partial) {
            visit(reader, &die, &die, data);
        } else if (type == DW_UT_skeleton) {
            bool is_whole = find_split_unit(reader, unit, &die, &split, &error) ||
                            reader_note_gap(reader, GAP_SPLIT_DWARF, &error);
            /* -fsplit-dwarf-inlining leaves the inlined calls in the skeleton too. */
            visit(reader, &die, is_whole ? &split : &die, data);
        }
    }
    if (result < 0)
        reader_note_dwarf_error(reader);
}
