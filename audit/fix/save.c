/* Writes drafts over their files: all of them, or none. */
#include "fix_private.h"

#include "audit/output_file.h"
#include "audit/text_file.h"

#include <errno.h>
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
static bool check_writable(const Draft *draft, GError **error)
{
    struct stat status;
    static const char what[] = "cannot be repaired";
    if (stat(draft->target, &status) != 0 || access(draft->target, W_OK) != 0)
        return fail(draft, what, g_strerror(errno), error);
    if (!S_ISREG(status.st_mode))
        return fail(draft, what, "it is not a regular file", error);
    return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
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

static void write_file(FILE *out, void *data)
{
    const RuleFile *file = data;
    fwrite(file->text, 1, file->length, out);
}

bool drafts_save(const GPtrArray *drafts, GError **error)
{
    g_autoptr(FileUpdate) update = file_update_new();
    FOR_EACH (const Draft, draft, drafts)
        if (!check_writable(draft, error) ||
            !file_update_add(update, draft->original->path, write_file, draft->file,
                             (void *)draft->original, error))
            return false;
    FOR_EACH (const Draft, draft, drafts)
        if (!check_unchanged(draft, error))
            return false;
    return file_update_commit(update, error);
}
