#include "object.h"

#include "debug_file.h"
#include "elf_file.h"

#include <ar.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_names_library(const char *path)
{
    for (const char *dot = path_base(path); (dot = strstr(dot, ".so")); dot++)
        if (dot[3 + strspn(dot + 3, ".0123456789")] == '\0')
            return true;
    return false;
}

void object_note_gap(Object *object, unsigned gaps, const char *cause)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    object->gaps |= gaps;
    if (!object->trouble)
        object->trouble = g_strdup(cause);
    pthread_mutex_unlock(&lock);
}

void object_add_path(Object *object, const char *path)
{
    if (!g_ptr_array_find_with_equal_func(object->paths, path, g_str_equal, NULL))
        g_ptr_array_add(object->paths, g_strdup(path));
}

Module *module_new(const Scope *scope, const char *real_path)
{
    Module *module = g_new0(Module, 1);
    Object *object = &module->object;
    object->host_path = g_strconcat(scope->sysroot, real_path, NULL);
    object->real_path = g_strdup(real_path);
    object->name = g_strdup(path_base(real_path));
    object->paths = g_ptr_array_new_with_free_func(g_free);
    object->real_paths = g_ptr_array_new_with_free_func(g_free);
    object->needs = g_ptr_array_new();
    g_ptr_array_add(object->real_paths, g_strdup(real_path));
    object_add_path(object, real_path);
    module->needed = g_ptr_array_new_with_free_func(g_free);
    return module;
}

void module_free(Module *module)
{
    Object *object = &module->object;
    g_free(object->host_path);
    g_free(object->real_path);
    g_free(object->name);
    g_free(object->debug_host_path);
    g_free(object->trouble);
    g_ptr_array_unref(object->paths);
    g_ptr_array_unref(object->real_paths);
    g_ptr_array_unref(object->needs);
    g_free(module->soname);
    g_free(module->rpath);
    g_free(module->runpath);
    g_free(module->interpreter);
    g_ptr_array_unref(module->needed);
    g_free(module);
}

/* A debug file keeps its object's segments and section headers, but none of their contents. */
static bool is_debug_file(const ElfFile *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
            header.sh_type != SHT_NOBITS && header.sh_type != SHT_NOTE)
            return false;
    }
    return elf_file_section_of_type(file, SHT_NOBITS) != NULL;
}

/* Why no thread on a host can be in this file; NULL for a module. */
static const char *why_no_module(const ElfFile *file)
{
    enum {
        EM_INTEL_GPU = 205
    };
    switch (file->header.e_machine) {
    case EM_AMDGPU:
    case EM_CUDA:
    case EM_INTEL_GPU:
    case EM_BPF:
        return "code for a GPU or for the kernel";
    default:
        break;
    }
    if (file->header.e_type != ET_DYN && file->header.e_type != ET_EXEC)
        return "neither a program nor a shared library";
    return is_debug_file(file) ? "a debug file" : NULL;
}

static char **dynamic_string_field(Module *module, int64_t tag)
{
    switch (tag) {
    case DT_SONAME:
        return &module->soname;
    case DT_RPATH:
        return &module->rpath;
    case DT_RUNPATH:
        return &module->runpath;
    case DT_NEEDED:
    case DT_FILTER:
        g_ptr_array_add(module->needed, NULL);
        return (char **)&module->needed->pdata[module->needed->len - 1];
    default:
        return NULL;
    }
}

static bool read_loader_requests(Module *module, const ElfFile *file, GError **error)
{
    for (unsigned i = 0; i < file->segments->len && !module->interpreter; i++)
        if (g_array_index(file->segments, GElf_Phdr, i).p_type == PT_INTERP)
            module->interpreter =
                elf_file_string_at(file, g_array_index(file->segments, GElf_Phdr, i).p_offset);

    g_autoptr(GArray) dynamic = elf_file_dynamic(file);
    if (!dynamic)
        return elf_file_fail(file, error, "damaged dynamic section");
    uint64_t strings = dynamic_value(dynamic, DT_STRTAB);
    const GElf_Phdr *segment = elf_file_segment_at(file, strings);
    for (unsigned i = 0; i < dynamic->len; i++) {
        const GElf_Dyn *entry = &g_array_index(dynamic, GElf_Dyn, i);
        char **field = dynamic_string_field(module, entry->d_tag);
        if (!field || *field)
            continue;
        if (segment)
            *field = elf_file_string_at(file, segment->p_offset + (strings - segment->p_vaddr) +
                                                  entry->d_un.d_val);
        if (!*field) {
            g_ptr_array_remove(module->needed, NULL);
            return elf_file_fail(file, error, "damaged names in its dynamic section");
        }
    }
    module->object.is_program = file->header.e_type == ET_EXEC ||
                                (dynamic_value(dynamic, DT_FLAGS_1) & DF_1_PIE) ||
                                (module->interpreter && !module->soname);
    return true;
}

/* A linker script is text. Anything else under a library's name is a library in ruins. */
static bool is_ruined_library(const char *path)
{
    if (!path_names_library(path))
        return false;
    char start[256];
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return true;
    size_t got = fread(start, 1, sizeof start, stream);
    (void)fclose(stream);
    if (got >= SARMAG && memcmp(start, ARMAG, SARMAG) == 0)
        return false;
    for (size_t i = 0; i < got; i++)
        if (g_ascii_iscntrl(start[i]) && !g_ascii_isspace(start[i]))
            return true;
    return got == 0;
}

static bool may_be_module(const char *path, const GError *failure)
{
    struct stat status;
    switch (failure->code) {
    case ELF_FILE_DAMAGED:
        return !g_str_has_suffix(path, ".debug") && !g_str_has_suffix(path, ".o") &&
               !g_str_has_suffix(path, ".hsaco");
    case ELF_FILE_NOT_ELF:
        return is_ruined_library(path);
    case ELF_FILE_UNREADABLE:
        return path_names_library(path) || stat(path, &status) != 0 || (status.st_mode & 0111);
    default:
        return false;
    }
}

bool module_survey(const Scope *scope, Module *module, GError **error)
{
    Object *object = &module->object;
    g_autoptr(GError) failure = NULL;
    g_autoptr(ElfFile) file =
        (module->is_regular ? elf_file_open_regular : elf_file_open)(object->host_path, &failure);
    if (!file) {
        if (!may_be_module(object->host_path, failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        object_note_gap(object, GAP_CONTENTS, failure->message);
        return true;
    }
    const char *reason = why_no_module(file);
    if (reason)
        return elf_file_fail(file, error, "%s", reason);

    object->stamp = file->stamp;
    object->machine = file->header.e_machine;
    object->is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
    object->is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    object->has_symtab = elf_file_section_of_type(file, SHT_SYMTAB) != NULL;
    object->has_dwarf = elf_file_section(file, ".debug_info") != NULL;
    if (!read_loader_requests(module, file, &failure))
        object_note_gap(object, GAP_CONTENTS, failure->message);
    if (module->soname && *module->soname) {
        g_free(object->name);
        object->name = g_strdup(path_base(module->soname));
    }
    if (!object->has_symtab || !object->has_dwarf)
        debug_file_attach(scope, object, file);
    return true;
}
