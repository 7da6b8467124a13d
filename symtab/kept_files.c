#include "kept_files.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BUDGET_BYTES = 32 << 20,  /* the C library's DWARF takes a third of it */
    HEADERS_BYTES = 16 << 10, /* about what libelf holds of any file */
    DESCRIPTOR_SHARE = 4,     /* of the limit; workers and split DWARF need the rest */
};

struct KeptFiles {
    pthread_mutex_t lock;
    GHashTable *by_stamp; /* to ElfFile */
    size_t bytes, most_files;
    /* One that is past the budget is kept besides: the audit has needed that much already. */
    ElfFile *largest;
};

static size_t bytes_of(const ElfFile *file)
{
    return HEADERS_BYTES + elf_file_held_bytes(file);
}

/*
 * Makes room for the descriptors of as many files as it returns. Once a process has threads, the
 * kernel takes milliseconds each time that it doubles their table.
 */
static size_t reserve_descriptors(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t files = (size_t)MIN(limit.rlim_cur / DESCRIPTOR_SHARE, BUDGET_BYTES / HEADERS_BYTES);
    int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)(2 * files));
    if (highest >= 0)
        close(highest);
    return files;
}

KeptFiles *kept_files_new(void)
{
    KeptFiles *kept = g_new(KeptFiles, 1);
    *kept = (KeptFiles){
        PTHREAD_MUTEX_INITIALIZER,
        g_hash_table_new_full(stamp_hash, stamp_equal, NULL, (GDestroyNotify)elf_file_close),
        .most_files = reserve_descriptors()};
    return kept;
}

void kept_files_free(KeptFiles *kept)
{
    g_hash_table_unref(kept->by_stamp);
    g_clear_pointer(&kept->largest, elf_file_close);
    g_free(kept);
}

ElfFile *kept_files_take(KeptFiles *kept, const FileStamp *stamp)
{
    ElfFile *file = NULL;
    pthread_mutex_lock(&kept->lock);
    if (g_hash_table_steal_extended(kept->by_stamp, stamp, NULL, (void **)&file))
        kept->bytes -= bytes_of(file);
    else if (kept->largest && stamp_equal(&kept->largest->stamp, stamp))
        file = g_steal_pointer(&kept->largest);
    pthread_mutex_unlock(&kept->lock);
    return file;
}

void kept_files_offer(KeptFiles *kept, ElfFile *file)
{
    elf_file_trim(file);
    size_t bytes = bytes_of(file);
    pthread_mutex_lock(&kept->lock);
    if (kept->bytes + bytes <= BUDGET_BYTES &&
        g_hash_table_size(kept->by_stamp) < kept->most_files &&
        !g_hash_table_contains(kept->by_stamp, &file->stamp)) {
        kept->bytes += bytes;
        g_hash_table_insert(kept->by_stamp, &file->stamp, file);
        file = NULL;
    } else if (!kept->largest || bytes > bytes_of(kept->largest)) {
        ElfFile *smaller = kept->largest;
        kept->largest = file;
        file = smaller;
    }
    pthread_mutex_unlock(&kept->lock);
    g_clear_pointer(&file, elf_file_close);
}
