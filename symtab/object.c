#include "object.h"

#include "debug_file.h"
#include "elf_file.h"
#include "kept_files.h"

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

const char *path_below(const char *path, const char *dir)
{
    size_t length = strcmp(dir, "/") == 0 ? 0 : strlen(dir);
    return strncmp(path, dir, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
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
    enum {
        MANY_PATHS = 16 /* fewer are searched faster than a table is made */
    };
    Module *module = (Module *)object;
    GPtrArray *paths = object->paths;
    if (module->path_set ? g_hash_table_contains(module->path_set, path)
                         : g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        return;
    g_ptr_array_add(paths, g_strdup(path));
    if (paths->len == MANY_PATHS)
        module->path_set = g_hash_table_new(g_str_hash, g_str_equal);
    while (module->path_set && g_hash_table_size(module->path_set) < paths->len)
        g_hash_table_add(module->path_set, paths->pdata[g_hash_table_size(module->path_set)]);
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
    module->optional = g_ptr_array_new_with_free_func(g_free);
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
    g_free(object->build_id);
    g_ptr_array_unref(object->paths);
    g_ptr_array_unref(object->real_paths);
    g_ptr_array_unref(object->needs);
    g_free(module->soname);
    g_free(module->rpath);
    g_free(module->runpath);
    g_free(module->interpreter);
    g_ptr_array_unref(module->needed);
    g_ptr_array_unref(module->optional);
    g_clear_pointer(&module->described, g_array_unref);
    g_clear_pointer(&module->path_set, g_hash_table_unref);
    g_clear_error(&module->refusal);
    g_free(module);
}

/* A debug file keeps its object's segments and section headers, but none of their contents. */
static bool is_debug_file(const ElfFile *file)
{
    FOR_EACH (const Section, section, file->sections)
        if (section->bounds.end > 0 && section->header.sh_type != SHT_NOTE)
            return false;
    return elf_file_section_of_type(file, SHT_NOBITS) != NULL;
}

/* Why no thread on a host can be in a file with this header; NULL for a module. */
static const char *why_no_module(unsigned type, unsigned machine)
{
    enum {
        EM_INTEL_GPU = 205
    };
    if (machine == EM_AMDGPU || machine == EM_CUDA || machine == EM_INTEL_GPU || machine == EM_BPF)
        return "code for a GPU or for the kernel";
    return type != ET_DYN && type != ET_EXEC ? "neither a program nor a shared library" : NULL;
}

static bool names_a_string(int64_t tag)
{
    return tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_NEEDED ||
           tag == DT_FILTER || tag == DT_AUXILIARY || tag == DT_AUDIT || tag == DT_DEPAUDIT;
}

static void keep_string(Module *module, int64_t tag, const char *text)
{
    if (tag == DT_NEEDED || tag == DT_FILTER) {
        g_ptr_array_add(module->needed, g_strdup(text));
    } else if (tag == DT_AUXILIARY || tag == DT_AUDIT || tag == DT_DEPAUDIT) {
        g_auto(GStrv) names = g_strsplit(text, ":", -1);
        for (char **name = names; *name; name++)
            g_ptr_array_add(module->optional, g_strdup(*name));
    } else if (tag == DT_SONAME) {
        module->soname = module->soname ?: g_strdup(text);
    } else if (tag == DT_RPATH) {
        module->rpath = module->rpath ?: g_strdup(text);
    } else {
        module->runpath = module->runpath ?: g_strdup(text);
    }
}

static bool read_loader_requests(Module *module, const ElfFile *file, GError **error)
{
    const GElf_Phdr *interpreter = elf_file_segment_of_type(file, PT_INTERP);
    module->interpreter = interpreter ? elf_file_string_at(file, interpreter->p_offset) : NULL;
    if (!file->dynamic)
        return elf_file_fail(file, error, "damaged dynamic section");
    Section strings = elf_file_rest_of_segment(file, elf_file_dynamic_value(file, DT_STRTAB));
    FOR_EACH (const GElf_Dyn, entry, file->dynamic) {
        if (!names_a_string(entry->d_tag))
            continue;
        g_autofree char *text = entry->d_un.d_val < strings.size
                                    ? elf_file_string_at(file, strings.offset + entry->d_un.d_val)
                                    : NULL;
        if (!text)
            return elf_file_fail(file, error, "damaged names in its dynamic section");
        keep_string(module, entry->d_tag, text);
    }
    module->object.is_program = file->header.e_type == ET_EXEC ||
                                (elf_file_dynamic_value(file, DT_FLAGS_1) & DF_1_PIE) ||
                                (module->interpreter && !module->soname);
    return true;
}

/* Other systems' libraries, which packages for Python and Node ship beside those for Linux. */
static bool is_of_another_format(const char *start, size_t length)
{
    static const struct {
        const char *magic;
        size_t length;
    } formats[] = {
        {ARMAG, SARMAG},         /* an archive */
        {"\xcf\xfa\xed\xfe", 4}, /* Mach-O, 64-bit */
        {"\xce\xfa\xed\xfe", 4}, /* 32-bit */
        {"\xfe\xed\xfa", 3},     /* big-endian */
        {"\xca\xfe\xba", 3},     /* for several processors */
        {"\0\5\26\7", 4},        /* the ._ file that macOS adds to archives */
        {"MZ", 2},               /* PE */
        {"\0asm", 4},            /* WebAssembly */
        {"\1\xf7", 2},           /* XCOFF, 64-bit */
        {"\1\xdf", 2},           /* 32-bit */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (length >= formats[i].length && memcmp(start, formats[i].magic, formats[i].length) == 0)
            return true;
    return false;
}

/* How many bytes of the file's start could be read. */
static size_t read_start(const char *path, void *start, size_t size)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return 0;
    size_t got = fread(start, 1, size, stream);
    (void)fclose(stream);
    return got;
}

/* A linker script is text. Anything else that is of no known format is a library in ruins. */
static bool is_ruined_library(const char *path)
{
    char start[256];
    size_t got = read_start(path, start, sizeof start);
    for (size_t i = 0; i < got; i++)
        if (g_ascii_iscntrl(start[i]) && !g_ascii_isspace(start[i]))
            return !is_of_another_format(start, got);
    return got == 0;
}

/* Does what is left of a damaged file show that it never was a module? */
static bool was_no_module(const char *path)
{
    Elf32_Ehdr header; /* these fields lie alike in both classes */
    if (g_str_has_suffix(path, ".debug"))
        return true;
    if (read_start(path, &header, sizeof header) < sizeof header)
        return g_str_has_suffix(path, ".o") || g_str_has_suffix(path, ".hsaco");
    bool is_big = header.e_ident[EI_DATA] == ELFDATA2MSB;
    unsigned type = is_big ? GUINT16_FROM_BE(header.e_type) : GUINT16_FROM_LE(header.e_type);
    unsigned machine =
        is_big ? GUINT16_FROM_BE(header.e_machine) : GUINT16_FROM_LE(header.e_machine);
    /* A type that does not exist is part of the damage. */
    return type != ET_NONE && type < ET_NUM && why_no_module(type, machine);
}

static bool may_be_module(const char *path, const GError *failure)
{
    struct stat status;
    switch (failure->code) {
    case ELF_FILE_DAMAGED:
        return !was_no_module(path);
    case ELF_FILE_NOT_ELF:
        return path_names_library(path) && is_ruined_library(path);
    case ELF_FILE_UNREADABLE:
        return path_names_library(path) || stat(path, &status) != 0 || (status.st_mode & 0111);
    default:
        return false;
    }
}

bool module_survey(const Scope *scope, Module *module)
{
    Object *object = &module->object;
    g_autoptr(GError) failure = NULL;
    g_autoptr(ElfFile) file =
        (module->is_regular ? elf_file_open_regular : elf_file_open)(object->host_path, &failure);
    if (!file) {
        if (!may_be_module(object->host_path, failure)) {
            module->refusal = g_steal_pointer(&failure);
            return false;
        }
        object_note_gap(object, GAP_CONTENTS, failure->message);
        return true;
    }
    const char *reason = why_no_module(file->header.e_type, file->header.e_machine);
    if (reason || is_debug_file(file))
        return elf_file_fail(file, &module->refusal, "%s", reason ?: "a debug file");

    object->stamp = file->stamp;
    object->machine = file->header.e_machine;
    object->is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
    object->is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    object->build_id = elf_file_build_id(file);
    object->has_symtab = elf_file_section_of_type(file, SHT_SYMTAB) != NULL;
    object->has_dwarf = elf_file_section(file, ".debug_info") != NULL;
    if (!read_loader_requests(module, file, &failure))
        object_note_gap(object, GAP_CONTENTS & ~GAP_OWN_SYMBOLS, failure->message);
    if (module->soname && *module->soname) {
        g_free(object->name);
        object->name = g_strdup(path_base(module->soname));
    }
    if (!object->has_symtab || !object->has_dwarf)
        debug_file_attach(scope, object, file);
    kept_files_offer(scope->kept, g_steal_pointer(&file));
    return true;
}
