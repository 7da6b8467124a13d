#include "listing.h"

#include "object.h"
#include "symtab/parallel.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Scope *scope;
    const char *real_dir;
    GHashTable *left_out;
    GArray *entries;
    int fd;                 /* of the directory, while its files are looked at */
    GPtrArray *directories; /* DirectoryEntry *, borrowed */
} Lister;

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
    const Lister *lister = data;
    DirectoryEntry *entry = &g_array_index(lister->entries, DirectoryEntry, index);
    if (entry->kind == ENTRY_FILE && begins_as_no_module(lister->fd, entry->name))
        entry->kind = ENTRY_NO_MODULE;
}

static void list_below(unsigned index, void *data)
{
    const Lister *lister = data;
    DirectoryEntry *entry = lister->directories->pdata[index];
    g_autofree char *real = g_build_filename(lister->real_dir, entry->name, NULL);
    entry->below = listing_read(lister->scope, real, lister->left_out);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const DirectoryEntry *)a)->name, ((const DirectoryEntry *)b)->name);
}

/* Returns errno, or 0 if all were read. */
static int read_entries(DIR *dir, GArray *entries)
{
    for (const struct dirent *found; errno = 0, (found = readdir(dir));) {
        const char *name = found->d_name;
        EntryKind kind = found->d_type == DT_DIR ? ENTRY_DIRECTORY : ENTRY_OTHER;
        if (found->d_type == DT_REG)
            kind = ENTRY_FILE;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            !(kind == ENTRY_FILE && is_named_as_no_module(name)))
            g_array_append_val(entries, ((DirectoryEntry){g_strdup(name), kind}));
    }
    return errno;
}

static void entry_clear(void *data)
{
    DirectoryEntry *entry = data;
    g_free(entry->name);
    g_clear_pointer(&entry->below, listing_free);
}

Listing *listing_read(const Scope *scope, const char *real_dir, GHashTable *left_out)
{
    if (g_hash_table_contains(left_out, real_dir))
        return NULL;
    Listing *listing = g_new0(Listing, 1);
    GArray *entries = listing->entries = ARRAY_OF(DirectoryEntry, entry_clear);
    g_autofree char *host_path = g_strconcat(scope->sysroot, real_dir, NULL);
    DIR *dir = opendir(host_path);
    listing->failure = dir ? read_entries(dir, entries) : errno;
    if (!dir)
        return listing;
    g_array_sort(entries, compare_entries);

    g_autoptr(GPtrArray) directories = g_ptr_array_new();
    Lister lister = {scope, real_dir, left_out, entries, dirfd(dir), directories};
    parallel_for_small(entries->len, scope->request.jobs, look_at_file, &lister);
    closedir(dir); /* before going down, so that a deep tree does not use up descriptors */
    FOR_EACH (DirectoryEntry, entry, entries)
        if (entry->kind == ENTRY_DIRECTORY)
            g_ptr_array_add(directories, entry);
    parallel_for(directories->len, scope->request.jobs, list_below, &lister);
    return listing;
}

void listing_free(Listing *listing)
{
    g_array_unref(listing->entries);
    g_free(listing);
}
