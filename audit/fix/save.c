/*
 * Writes drafts over their files. All the new texts are first put beside the old ones, and then
 * renamed, so whatever fails before that leaves every file as it was.
 */
#include "draft.h"

#include "audit/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(const Draft *draft, const char *what, const char *cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s: %s", draft->original->path, what,
                cause);
    return false;
}

/* A file that is marked read-only is refused for root too: a rename would pay no heed to it. */
static bool check_writable(const Draft *draft, struct stat *status, GError **error)
{
    static const char what[] = "cannot be repaired";
    if (stat(draft->target, status) != 0 || access(draft->target, W_OK) != 0)
        return fail(draft, what, g_strerror(errno), error);
    if (!S_ISREG(status->st_mode))
        return fail(draft, what, "it is not a regular file", error);
    return (status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
           fail(draft, what, "it is read-only", error);
}

static bool check_unchanged(const Draft *draft, GError **error)
{
    size_t length = 0;
    g_autofree char *text =
        text_file_read(draft->original->path, LARGEST_RULE_FILE, &length, error);
    if (text &&
        (length != draft->original->length || memcmp(text, draft->original->text, length) != 0))
        return fail(draft, "not repaired", "it changed during the audit; run again", error);
    return text != NULL;
}

static bool fill(int fd, const RuleFile *file, const struct stat *like)
{
    for (size_t done = 0; done < file->length;) {
        ssize_t written = write(fd, file->text + done, file->length - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    /* Only root can give a file away; others keep its group, if they are in it. */
    bool is_owned = fchown(fd, like->st_uid, like->st_gid) == 0 ||
                    fchown(fd, (uid_t)-1, like->st_gid) == 0 || errno == EPERM || errno == EINVAL;
    return is_owned && fchmod(fd, like->st_mode & ALLPERMS) == 0 && fsync(fd) == 0;
}

/* Appends the path of the copy to `copies` as soon as it exists. */
static bool stage(const Draft *draft, GPtrArray *copies, GError **error)
{
    struct stat status;
    if (!check_writable(draft, &status, error))
        return false;
    g_autofree char *dir = g_path_get_dirname(draft->target);
    g_autofree char *copy = g_build_filename(dir, ".fix-XXXXXX", NULL);
    int fd = g_mkstemp_full(copy, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return fail(draft, "cannot write in its directory", g_strerror(errno), error);
    g_ptr_array_add(copies, g_steal_pointer(&copy));
    bool is_written = fill(fd, draft->file, &status) ||
                      fail(draft, "cannot be written", g_strerror(errno), error);
    close(fd);
    return is_written;
}

static void discard(void *copy)
{
    if (copy)
        unlink(copy);
    g_free(copy);
}

bool drafts_save(const GPtrArray *drafts, GError **error)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(discard);
    for (unsigned i = 0; i < drafts->len; i++)
        if (!stage(drafts->pdata[i], copies, error))
            return false;
    for (unsigned i = 0; i < drafts->len; i++)
        if (!check_unchanged(drafts->pdata[i], error))
            return false;
    for (unsigned i = 0; i < drafts->len; i++) {
        const Draft *draft = drafts->pdata[i];
        if (rename(copies->pdata[i], draft->target) != 0)
            return fail(draft, "cannot be replaced", g_strerror(errno), error);
        g_clear_pointer(&copies->pdata[i], g_free);
    }
    return true;
}
