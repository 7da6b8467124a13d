#include "audit/output_file.h"

#include "audit/text_file.h"
#include "symtab/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *name, int cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write %s: %s", name,
                g_strerror(cause));
    return false;
}

bool stream_finish(FILE *out, const char *name, GError **error)
{
    return (fflush(out) == 0 && !ferror(out)) || fail_to_write(name, errno ?: EIO, error);
}

bool file_check_writable(const char *path, GError **error)
{
    struct stat status;
    g_autofree char *target = file_target(path), *dir = g_path_get_dirname(target);
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return fail_to_write(path, EISDIR, error);
    return (exists ? access(path, W_OK) == 0 : errno == ENOENT && access(dir, W_OK | X_OK) == 0) ||
           fail_to_write(path, errno, error);
}

char *file_target(const char *path)
{
    enum {
        MOST_LINKS = 40 /* as in the kernel */
    };
    /* realpath() fails on a link to a file that is yet to be made. */
    g_autofree char *end = g_strdup(path);
    for (unsigned i = 0;; i++) {
        g_autofree char *dir = g_path_get_dirname(end);
        g_autofree char *link = i < MOST_LINKS ? g_file_read_link(end, NULL) : NULL;
        if (!link)
            return path_in_real_folder(end);
        g_free(end);
        end = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(dir, link, NULL);
    }
}

/* Returns the mask as it was. */
static sigset_t hold_signals(void)
{
    static const int ending[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                 SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(ending); i++)
        sigaddset(&held, ending[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

enum {
    NEW_VERSION,
    OLD_VERSION,
    VERSIONS
};

typedef struct {
    char *path, *target;
    char *versions[VERSIONS]; /* temporary files beside the target; NULL for none */
} Staged;

struct FileUpdate {
    GArray *files; /* Staged */
    sigset_t mask;
};

static FileUpdate *unfinished;

FileUpdate *file_update_new(void)
{
    FileUpdate *update = g_new(FileUpdate, 1);
    *update = (FileUpdate){ARRAY_OF(Staged, NULL), hold_signals()};
    return unfinished = update;
}

void file_update_abandon(void)
{
    for (unsigned i = 0; unfinished && i < unfinished->files->len; i++)
        for (unsigned n = 0; n < VERSIONS; n++)
            if (g_array_index(unfinished->files, Staged, i).versions[n])
                unlink(g_array_index(unfinished->files, Staged, i).versions[n]);
    unfinished = NULL;
}

void file_update_free(FileUpdate *update)
{
    file_update_abandon();
    FOR_EACH (Staged, file, update->files) {
        g_free(file->path);
        g_free(file->target);
        g_free(file->versions[NEW_VERSION]);
        g_free(file->versions[OLD_VERSION]);
    }
    g_array_unref(update->files);
    pthread_sigmask(SIG_SETMASK, &update->mask, NULL);
    g_free(update);
}

/* Closes `fd`. If it is negative, errno says why. */
static bool write_and_close(int fd, const char *path, Writer write, void *data, GError **error)
{
    FILE *out = fd >= 0 && fcntl(fd, F_SETFL, O_APPEND) == 0 ? fdopen(fd, "a") : NULL;
    if (!out)
        return fail_to_write(path, errno, error);
    write(out, data);
    /* A pipe or a terminal has nothing to sync. */
    bool is_written =
        stream_finish(out, path, error) &&
        (fsync(fd) == 0 || errno == EINVAL || errno == EROFS || fail_to_write(path, errno, error));
    bool is_closed = fclose(out) == 0;
    return is_written && (is_closed || fail_to_write(path, errno, error));
}

/* Only root can give a file away; others keep its group, if they are in it. */
static bool copy_status(const char *path, const struct stat *like)
{
    bool is_owned = chown(path, like->st_uid, like->st_gid) == 0 ||
                    chown(path, (uid_t)-1, like->st_gid) == 0 || errno == EPERM || errno == EINVAL;
    return is_owned && chmod(path, like->st_mode & ALLPERMS) == 0;
}

/* g_file_set_contents() would need the whole of a report in memory. */
static bool stage(Staged *file, unsigned version, Writer write, void *data, GError **error)
{
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    g_autofree char *dir = g_path_get_dirname(file->target);
    g_autofree char *temporary = g_build_filename(dir, ".suppaudit-XXXXXX", NULL);
    int fd =
        g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (fd >= 0)
        file->versions[version] = g_steal_pointer(&temporary);
    return write_and_close(fd, file->path, write, data, error) &&
           (!exists || copy_status(file->versions[version], &status) ||
            fail_to_write(file->path, errno, error));
}

static Staged *add_file(FileUpdate *update, const char *path)
{
    g_array_append_val(update->files, ((Staged){g_strdup(path), file_target(path)}));
    return &g_array_index(update->files, Staged, update->files->len - 1);
}

/* The old version is a copy: NFS cannot swap two files, and others' files cannot be linked to. */
bool file_update_add(FileUpdate *update, const char *path, Writer write, void *new_data,
                     void *old_data, GError **error)
{
    Staged *file = add_file(update, path);
    return stage(file, NEW_VERSION, write, new_data, error) &&
           stage(file, OLD_VERSION, write, old_data, error);
}

static bool install(Staged *file, unsigned version)
{
    if (rename(file->versions[version], file->target) != 0)
        return false;
    g_clear_pointer(&file->versions[version], g_free);
    return true;
}

bool file_update_commit(FileUpdate *update, GError **error)
{
    Staged *files = (Staged *)(void *)update->files->data;
    unsigned done = 0;
    while (done < update->files->len && install(&files[done], NEW_VERSION))
        done++;
    if (done == update->files->len)
        return true;
    fail_to_write(files[done].path, errno, error);
    while (done-- > 0)
        if (!install(&files[done], OLD_VERSION))
            g_prefix_error(error, "%s was changed and could not be put back; ", files[done].path);
    return false;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           g_str_has_prefix(path, "/proc/self/fd/");
}

bool file_replace(const char *path, Writer write, void *data, GError **error)
{
    if (is_stream(path))
        return write_and_close(open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC), path, write, data,
                               error);
    g_autoptr(FileUpdate) update = file_update_new();
    return stage(add_file(update, path), NEW_VERSION, write, data, error) &&
           file_update_commit(update, error);
}

struct FileLock {
    char *path;
    int fd; /* -1 for a stream */
    sigset_t mask;
};

/* False once the run that had it before has removed it. */
static bool is_current(const FileLock *lock)
{
    struct stat held, named;
    return fstat(lock->fd, &held) == 0 && stat(lock->path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* Another user's can still be locked, though it cannot be written. */
static int open_lock(const char *path)
{
    enum {
        FLAGS = O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK
    };
    int fd = open(path, O_RDWR | FLAGS, DEFFILEMODE);
    return fd < 0 && errno == EACCES ? open(path, O_RDONLY | FLAGS, DEFFILEMODE) : fd;
}

/* The lock is a file of its own: NFS cannot lock a folder, and the target may not be there yet. */
FileLock *file_lock(const char *path, GError **error)
{
    g_autofree char *target = file_target(path), *dir = g_path_get_dirname(target);
    g_autoptr(FileLock) lock = g_new(FileLock, 1);
    *lock = (FileLock){g_build_filename(dir, ".suppaudit-lock", NULL), -1, hold_signals()};
    while (!is_stream(path) && !is_current(lock)) {
        if (lock->fd >= 0)
            close(lock->fd);
        lock->fd = open_lock(lock->path);
        /* Some cluster file systems have no locks at all. */
        if (lock->fd < 0 || (flock(lock->fd, LOCK_EX) != 0 && errno != ENOSYS && errno != ENOLCK)) {
            fail_to_write(path, errno, error);
            return NULL;
        }
    }
    return g_steal_pointer(&lock);
}

void file_unlock(FileLock *lock)
{
    if (is_current(lock))
        unlink(lock->path);
    if (lock->fd >= 0)
        close(lock->fd);
    pthread_sigmask(SIG_SETMASK, &lock->mask, NULL);
    g_free(lock->path);
    g_free(lock);
}
