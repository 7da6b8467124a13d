#include "debug_file.h"

#include "debuginfod.h"
#include "sysroot.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"
enum {
    LARGEST_MINI_DEBUG_BYTES = 256 << 20,
    CHUNK_BYTES = 1 << 18
};

/* The search for one file, which ends at the first that proves to be it. */
typedef struct {
    const Scope *scope;
    const char *build_id; /* may be NULL */
    GElf_Word crc;        /* of a debug link; decides where a build id is lacking */
    bool has_crc;
    const FileStamp *self; /* the file that refers to it, which a link may name again */
    ElfFile *found;
    GError *failure; /* of the first candidate that was there and could not be read */
} DebugFileSearch;

static void search_clear(DebugFileSearch *search)
{
    g_clear_pointer(&search->found, elf_file_close);
    g_clear_error(&search->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DebugFileSearch, search_clear)

static uint32_t file_crc(const ElfFile *file)
{
    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    uint32_t crc = 0;
    ssize_t got = 0;
    for (off_t at = 0; (got = pread(file->fd, chunk, CHUNK_BYTES, at)) > 0; at += got)
        crc = lzma_crc32(chunk, (size_t)got, crc);
    return crc;
}

static bool is_wanted(const DebugFileSearch *search, const ElfFile *file)
{
    if (stamp_equal(&file->stamp, search->self))
        return false;
    g_autofree char *build_id = elf_file_build_id(file);
    if (build_id && search->build_id)
        return strcmp(build_id, search->build_id) == 0;
    return search->has_crc ? file_crc(file) == search->crc : !search->build_id;
}

static void try_host_path(DebugFileSearch *search, const char *path)
{
    if (search->found)
        return;
    g_autoptr(GError) failure = NULL;
    g_autoptr(ElfFile) file = elf_file_open(path, &failure);
    if (file && is_wanted(search, file))
        search->found = g_steal_pointer(&file);
    else if (failure && failure->code != ELF_FILE_ABSENT && !search->failure)
        search->failure = g_steal_pointer(&failure);
}

/* `root` is the sysroot, or "" for a path on the host. */
static void try_path(DebugFileSearch *search, const char *root, const char *first,
                     const char *second, const char *third)
{
    g_autofree char *path = g_build_filename(first, second, third, NULL);
    g_autofree char *host_path = *root ? sysroot_host_path(root, path) : g_strdup(path);
    if (host_path)
        try_host_path(search, host_path);
}

static void try_build_id(DebugFileSearch *search, const char *root, const char *debug_dir)
{
    if (!search->build_id)
        return;
    g_autofree char *name =
        g_strdup_printf("%.2s/%s.debug", search->build_id, search->build_id + 2);
    try_path(search, root, debug_dir, ".build-id", name);
}

/* The places that only this program is told of. `dir` and `link` may be NULL together. */
static void try_private_places(DebugFileSearch *search, const char *dir, const char *link)
{
    const ScopeRequest *request = &search->scope->request;
    for (char **debug_dir = request->debug_dirs; debug_dir && *debug_dir; debug_dir++) {
        try_build_id(search, "", *debug_dir);
        if (link) {
            try_path(search, "", *debug_dir, dir, link);
            try_path(search, "", *debug_dir, link, NULL);
        }
    }
    if (request->debuginfod && search->build_id && !search->found) {
        g_autofree char *path =
            debuginfod_fetch(search->build_id, search->failure ? NULL : &search->failure);
        if (path)
            try_host_path(search, path);
    }
}

static void try_debug_link(DebugFileSearch *search, const Object *object, const char *link)
{
    const char *root = search->scope->sysroot;
    g_autoptr(GHashTable) tried = STRING_TABLE(NULL);
    for (unsigned i = 0; i < object->paths->len && !search->found; i++) {
        g_autofree char *dir = g_path_get_dirname(object->paths->pdata[i]);
        if (!g_hash_table_add(tried, g_strdup(dir)))
            continue;
        try_path(search, root, dir, link, NULL);
        try_path(search, root, dir, ".debug", link);
        try_path(search, root, SYSTEM_DEBUG_DIR, dir, link);
    }
}

void debug_file_attach(const Scope *scope, Object *object, const ElfFile *file)
{
    g_auto(DebugFileSearch) search = {
        .scope = scope, .build_id = object->build_id, .self = &file->stamp};
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &search.crc);
    search.has_crc = link != NULL;

    try_build_id(&search, scope->sysroot, SYSTEM_DEBUG_DIR);
    if (link && *link)
        try_debug_link(&search, object, link);
    if (!search.found) {
        g_autofree char *dir = g_path_get_dirname(object->real_path);
        try_private_places(&search, dir, link && *link ? link : NULL);
        object->debug_is_private = search.found != NULL;
    }

    if (search.found) {
        object->debug_host_path = g_strdup(search.found->path);
        object->debug_stamp = search.found->stamp;
        object->has_symtab |= elf_file_section_of_type(search.found, SHT_SYMTAB) != NULL;
        object->has_dwarf |= elf_file_section(search.found, ".debug_info") != NULL;
    } else if (search.failure) {
        g_autofree char *cause = search.failure->domain == DEBUGINFOD_ERROR
                                     ? g_strdup(search.failure->message)
                                     : g_strdup_printf("%s (the debug file of %s)",
                                                       search.failure->message, object->name);
        object_note_gap(object, object->has_symtab ? GAP_DWARF : GAP_DEBUG_FILE, cause);
    }
}

/* Reads the link of either form: a name and then a build id, or DWARF 5's .debug_sup. */
static bool read_common_link(const ElfFile *file, const char **name, char **build_id,
                             GError **error)
{
    enum {
        SUP_HEADER_BYTES = 3 /* a version, and whether this is the common file itself */
    };
    Bytes link, sup;
    if (!elf_file_bytes(file, ".gnu_debugaltlink", &link, error) ||
        !elf_file_bytes(file, ".debug_sup", &sup, error))
        return false;
    bool is_sup = link.size == 0 && sup.size > SUP_HEADER_BYTES;
    if (is_sup)
        link = (Bytes){sup.data + SUP_HEADER_BYTES, sup.size - SUP_HEADER_BYTES};
    if (link.size == 0)
        return true;
    size_t length = strnlen(link.data, link.size);
    if (length + 2 >= link.size)
        return elf_file_fail(file, error, "damaged link to its dwz file");
    *name = link.data;
    if (!is_sup)
        *build_id = build_id_to_hex(link.data + length + 1, link.size - length - 1);
    return true;
}

/* Both .debug_sup sections end in the same checksum. */
static bool sup_checksums_agree(const ElfFile *file, const ElfFile *common)
{
    enum {
        EMPTY_SUP_BYTES = 4
    };
    Bytes ours, theirs;
    if (!elf_file_bytes(file, ".debug_sup", &ours, NULL) ||
        !elf_file_bytes(common, ".debug_sup", &theirs, NULL) || theirs.size <= EMPTY_SUP_BYTES ||
        theirs.size > ours.size)
        return false;
    size_t length = theirs.size - EMPTY_SUP_BYTES;
    return memcmp(ours.data + ours.size - length, theirs.data + EMPTY_SUP_BYTES, length) == 0;
}

bool debug_file_open_common(const Scope *scope, const ElfFile *file, ElfFile **common,
                            GError **error)
{
    const char *name = NULL;
    g_autofree char *build_id = NULL;
    if (!read_common_link(file, &name, &build_id, error))
        return false;
    if (!name)
        return true;

    g_auto(DebugFileSearch) search = {.scope = scope, .build_id = build_id, .self = &file->stamp};
    if (g_path_is_absolute(name)) {
        try_path(&search, scope->sysroot, name, NULL, NULL);
    } else {
        g_autofree char *real = sysroot_real_path("", file->path);
        g_autofree char *dir = g_path_get_dirname(real ?: file->path);
        try_path(&search, "", dir, name, NULL);
    }
    try_build_id(&search, scope->sysroot, SYSTEM_DEBUG_DIR);
    bool is_system = g_str_has_prefix(name, SYSTEM_DEBUG_DIR "/");
    g_autofree char *dir = g_path_get_dirname(is_system ? name + strlen(SYSTEM_DEBUG_DIR) : name);
    try_private_places(&search, dir, path_base(name));

    if (search.found && (build_id || sup_checksums_agree(file, search.found))) {
        *common = g_steal_pointer(&search.found);
        return true;
    }
    if (search.failure)
        return elf_file_fail(file, error, "its dwz file %s", search.failure->message);
    return elf_file_fail(file, error, "its dwz file %s is missing, or from another build", name);
}

bool debug_file_open_mini(const ElfFile *file, ElfFile **mini, GError **error)
{
    Bytes packed;
    if (!elf_file_bytes(file, ".gnu_debugdata", &packed, error))
        return false;
    if (packed.size == 0)
        return true;

    for (size_t room = CHUNK_BYTES; room <= LARGEST_MINI_DEBUG_BYTES; room *= 4) {
        g_autofree uint8_t *image = g_malloc(room);
        uint64_t memory = LARGEST_MINI_DEBUG_BYTES;
        size_t read = 0, written = 0;
        lzma_ret result = lzma_stream_buffer_decode(&memory, 0, NULL, (const uint8_t *)packed.data,
                                                    &read, packed.size, image, &written, room);
        if (result == LZMA_OK) {
            g_autofree char *name = g_strconcat(file->path, " (.gnu_debugdata)", NULL);
            *mini = elf_file_open_image(name, g_steal_pointer(&image), written, error);
            return *mini != NULL;
        }
        if (result != LZMA_BUF_ERROR)
            return elf_file_fail(file, error, "damaged .gnu_debugdata");
    }
    return elf_file_fail(file, error, ".gnu_debugdata inflates past the limit");
}
