#include "module_listing.h"

#include "object.h"
#include "symtab/parallel.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Scope *scope;
    GHashTable *left_out;
} ModuleSearch;

typedef struct {
    GArray *entries;
    int fd;
} OpenDirectory;

/* An install holds more of these than libraries, and opening them would take most of a walk. */
static bool is_named_as_no_module(const char *name)
{
    static const char *const endings[] = {".a",   ".o",   ".la", ".bc",   ".mod", ".h",
                                          ".hpp", ".inc", ".py", ".pyc",  ".pl",  ".pm",
                                          ".ph",  ".pod", ".pc", ".cmake"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(endings); i++)
        if (strcmp(dot, endings[i]) == 0)
            return true;
    return false;
}

/* One that is named like a library may be a ruined one, and one that is unreadable anything. */
static bool begins_as_no_module(int dir_fd, const char *name)
{
    if (path_names_library(name))
        return false;
    int fd = openat(dir_fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return false;
    char magic[SELFMAG] = {0};
    bool is_read = pread(fd, magic, SELFMAG, 0) >= 0;
    close(fd);
    return is_read && memcmp(magic, ELFMAG, SELFMAG) != 0;
}

static void look_at_file(unsigned index, void *data)
{
    const OpenDirectory *dir = data;
    DirectoryEntry *entry = &g_array_index(dir->entries, DirectoryEntry, index);
    if (entry->kind == ENTRY_FILE && begins_as_no_module(dir->fd, entry->name))
        entry->kind = ENTRY_PASSED_OVER;
}

static void sift_modules(GArray *entries, int fd, void *data)
{
    const ModuleSearch *search = data;
    for (unsigned i = entries->len; i-- > 0;) {
        const DirectoryEntry *entry = &g_array_index(entries, DirectoryEntry, i);
        if (entry->kind == ENTRY_FILE && is_named_as_no_module(entry->name))
            g_array_remove_index_fast(entries, i);
    }
    parallel_for_small(entries->len, search->scope->request.jobs, look_at_file,
                       &(OpenDirectory){entries, fd});
}

static bool is_not_left_out(const char *host_path, void *data)
{
    const ModuleSearch *search = data;
    return !g_hash_table_contains(search->left_out, host_path + strlen(search->scope->sysroot));
}

Listing *module_listing_read(const Scope *scope, const char *real_dir, GHashTable *left_out)
{
    ModuleSearch search = {scope, left_out};
    g_autofree char *host_path = g_strconcat(scope->sysroot, real_dir, NULL);
    return listing_read(
        host_path, &(ListingRules){scope->request.jobs, is_not_left_out, sift_modules, &search});
}
