/* The writing half of text_file.h. */
#include "audit/text_file.h"

#include <errno.h>
#include <fcntl.h>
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
    g_autofree char *dir = g_path_get_dirname(path);
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return fail_to_write(path, EISDIR, error);
    return (exists ? access(path, W_OK) == 0 : errno == ENOENT && access(dir, W_OK | X_OK) == 0) ||
           fail_to_write(path, errno, error);
}

/* Closes `fd`. If it is negative, errno says why. */
static bool write_and_close(int fd, const char *path, Writer write, void *data, GError **error)
{
    FILE *out = fd >= 0 && fcntl(fd, F_SETFL, O_APPEND) == 0 ? fdopen(fd, "a") : NULL;
    if (!out)
        return fail_to_write(path, errno, error);
    write(out, data);
    bool is_written = stream_finish(out, path, error);
    bool is_closed = fclose(out) == 0;
    return is_written && (is_closed || fail_to_write(path, errno, error));
}

/* g_file_set_contents() would need the whole of a report in memory. */
bool file_replace(const char *path, Writer write, void *data, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if ((exists && !S_ISREG(status.st_mode)) || g_str_has_prefix(path, "/dev/std"))
        return write_and_close(open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC), path, write, data,
                               error);

    g_autofree char *linked = realpath(path, NULL);
    g_autofree char *temporary = g_strconcat(linked ?: path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC,
                            exists ? (int)(status.st_mode & ACCESSPERMS) : DEFFILEMODE);
    if (write_and_close(fd, path, write, data, error) &&
        (rename(temporary, linked ?: path) == 0 || fail_to_write(path, errno, error)))
        return true;
    if (fd >= 0)
        unlink(temporary);
    return false;
}
