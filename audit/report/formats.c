/* The table of formats, and getting a report safely to a stream or a file. */
#include "audit/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
#define FOR_EACH_FORMAT(row)                                                                       \
    row(text)                                                                                      \
    row(json)
/* clang-format on */

#define DECLARE_FORMAT(name) extern const Format format_##name;
FOR_EACH_FORMAT(DECLARE_FORMAT)

#define LIST_FORMAT(name) &format_##name,
const Format *const all_formats[] = {FOR_EACH_FORMAT(LIST_FORMAT) NULL};

const Format *format_find(const char *id, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (const Format *const *format = all_formats; *format; format++) {
        if (strcmp((*format)->id, id) == 0)
            return *format;
        g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", (*format)->id);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "unknown format '%s'; the formats are %s", id, ids->str);
    return NULL;
}

static bool fail_to_write(const char *name, int cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write %s: %s", name,
                g_strerror(cause));
    return false;
}

bool report_write(const Report *report, const Format *format, const ReportStyle *style, FILE *out,
                  const char *name, GError **error)
{
    errno = 0;
    format->write(report, style, out);
    return (fflush(out) == 0 && !ferror(out)) || fail_to_write(name, errno ?: EIO, error);
}

/* 0 if nothing plainly stands in the way; else an errno. */
static int why_unwritable(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT)
        return errno;
    g_autofree char *dir = g_path_get_dirname(path);
    return access(dir, W_OK | X_OK) == 0 ? 0 : errno;
}

bool report_output_parse(const char *argument, ReportOutput *output, GError **error)
{
    const char *colon = strchr(argument, ':');
    if (!colon || colon[1] == '\0') {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--output takes FORMAT:PATH, such as json:report.json, not '%s'", argument);
        return false;
    }
    g_autofree char *id = g_strndup(argument, (size_t)(colon - argument));
    *output = (ReportOutput){format_find(id, error), colon + 1};
    if (!output->format)
        return false;
    int cause = why_unwritable(output->path);
    return cause == 0 || fail_to_write(output->path, cause, error);
}

/* Closes `out`. If it is NULL, errno says why. */
static bool write_and_close(const Report *report, const ReportOutput *output,
                            const ReportStyle *style, FILE *out, GError **error)
{
    if (!out)
        return fail_to_write(output->path, errno, error);
    ReportStyle plain = *style;
    plain.color = false;
    bool is_written = report_write(report, output->format, &plain, out, output->path, error);
    bool is_closed = fclose(out) == 0;
    return is_written && (is_closed || fail_to_write(output->path, errno, error));
}

/* g_file_set_contents() would need the whole report in memory. */
bool report_output_write(const Report *report, const ReportOutput *output, const ReportStyle *style,
                         GError **error)
{
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if ((exists && !S_ISREG(status.st_mode)) || g_str_has_prefix(output->path, "/dev/std"))
        return write_and_close(report, output, style, fopen(output->path, "ae"), error);

    g_autofree char *linked = realpath(output->path, NULL);
    const char *target = linked ?: output->path;
    g_autofree char *temporary = g_strconcat(target, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC,
                            exists ? (int)(status.st_mode & ACCESSPERMS) : DEFFILEMODE);
    if (fd < 0)
        return fail_to_write(output->path, errno, error);
    if (write_and_close(report, output, style, fdopen(fd, "w"), error) &&
        (rename(temporary, target) == 0 || fail_to_write(output->path, errno, error)))
        return true;
    unlink(temporary);
    return false;
}
