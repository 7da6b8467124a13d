#include "audit/text_file.h"

#include "audit/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_error(GError **error, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, cause);
    return false;
}

static char *fail_to_read(const char *path, const char *cause, GError **error)
{
    file_error(error, path, "%s", cause);
    return NULL;
}

static char *read_all(int fd, const char *path, size_t limit, size_t *length, GError **error)
{
    g_autofree char *too_large = g_strdup_printf("larger than the limit of %zu MiB", limit >> 20);
    struct stat status;
    if (fstat(fd, &status) != 0 || fcntl(fd, F_SETFL, 0) != 0)
        return fail_to_read(path, g_strerror(errno), error);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && strcmp(path, "/dev/null") != 0)
        return fail_to_read(path, "not a regular file", error);
    if ((uint64_t)status.st_size > limit)
        return fail_to_read(path, too_large, error);

    g_autoptr(GString) text = g_string_sized_new((size_t)status.st_size);
    char chunk[1 << 16];
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) != 0;) {
        if (got < 0 || text->len + (size_t)got > limit)
            return fail_to_read(path, got < 0 ? g_strerror(errno) : too_large, error);
        g_string_append_len(text, chunk, got);
    }
    if (S_ISFIFO(status.st_mode) && text->len == 0)
        return fail_to_read(path, "a pipe that nothing was written to", error);
    *length = text->len;
    return g_string_free(g_steal_pointer(&text), false);
}

char *text_file_read(const char *path, size_t limit, size_t *length, GError **error)
{
    /* A pipe from the shell is welcome, but opening one that has no writer must not wait. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return fail_to_read(path, g_strerror(errno), error);
    char *text = read_all(fd, path, limit, length, error);
    close(fd);
    return text;
}

char *regular_file_read(const char *path, size_t limit, size_t *length)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_file_read(path, limit, length, NULL)
                                                     : NULL;
}

bool file_opens_with(const char *path, const char *start)
{
    char first[BUFSIZ] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_read = fgets(first, sizeof first, file);
    fclose(file);
    return is_read && g_str_has_prefix(first + strspn(first, UTF8_BOM), start);
}

GPtrArray *directory_names(const char *dir, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_strings);
    return names;
}

char *text_next_line(char **rest)
{
    static const char no_break_space[] = "\xc2\xa0";
    char *line = *rest;
    if (!*line)
        return NULL;
    char *at = line + strcspn(line, "\n\r\xc2"), *kept = at;
    for (; *at && *at != '\n' && *at != '\r'; at++) {
        bool is_space = *at == no_break_space[0] && at[1] == no_break_space[1];
        *kept++ = is_space ? ' ' : *at;
        at += is_space;
    }
    /* A file that was converted to CRLF twice has two returns. */
    at += strncmp(at, "\r\r\n", 3) == 0;
    at += strncmp(at, "\r\n", 2) == 0;
    *rest = *at ? at + 1 : at;
    *kept = '\0';
    return line + (*line == *UTF8_BOM && g_str_has_prefix(line, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
}

void text_cut_comment(char *line)
{
    char *hash = strchr(line, '#');
    while (hash && hash > line && !g_ascii_isspace(hash[-1]))
        hash = strchr(hash + 1, '#');
    if (hash)
        *hash = '\0';
}

bool text_check_plain(const char *path, const char *text, size_t length, GError **error)
{
    return strlen(text) == length ||
           file_error(error, path,
                      "it holds NUL bytes, as a binary or a UTF-16 file does; save it as UTF-8");
}

char *path_relative_to(const char *dir, const char *path)
{
    g_autofree char *from = g_canonicalize_filename(dir, NULL),
                    *to = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) froms = g_strsplit(from + 1, "/", -1), tos = g_strsplit(to + 1, "/", -1);
    unsigned shared = 0;
    while (froms[shared] && g_strcmp0(froms[shared], tos[shared]) == 0)
        shared++;
    GString *relative = g_string_new(NULL);
    for (unsigned i = shared; froms[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", tos + shared);
    return g_string_free(g_string_append(relative, *rest || relative->len ? rest : "."), false);
}

char *path_resolved(const char *path)
{
    return realpath(path, NULL) ?: g_canonicalize_filename(path, NULL);
}

char *path_in_real_folder(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = path_resolved(dir);
    return g_build_filename(real, name, NULL);
}

char *path_for_reports(const char *path)
{
    char *relative = path_relative_to(".", path);
    if (!g_path_is_absolute(path) || !g_str_has_prefix(relative, "../"))
        return relative;
    g_free(relative);
    return g_canonicalize_filename(path, NULL);
}

bool text_is_utf16(const char *text)
{
    return memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0;
}
