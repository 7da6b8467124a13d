#include "sysroot.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in the kernel */
};

char *sysroot_resolve(const char *sysroot, const char *real_dir, const char *path,
                      GHashTable *known)
{
    size_t root = strlen(sysroot);
    g_autoptr(GString) done =
        g_string_append(g_string_new(sysroot), strcmp(real_dir, "/") == 0 ? "" : real_dir);
    g_autofree char *expanded = NULL;
    for (unsigned links = 0; *path;) {
        const char *step = path;
        size_t length = strcspn(step, "/");
        path += length + (step[length] == '/');
        bool is_dots = length <= 2 && strspn(step, ".") == length;
        if (is_dots && length == 2 && done->len > root)
            g_string_truncate(done, (size_t)(strrchr(done->str, '/') - done->str));
        if (is_dots)
            continue;

        size_t parent = done->len;
        g_string_append_len(g_string_append_c(done, '/'), step, (gssize)length);
        if (known && g_hash_table_contains(known, done->str + root))
            continue;
        char target[PATH_MAX];
        ssize_t size = readlink(done->str, target, sizeof target - 1);
        if (size < 0 && errno == EINVAL)
            continue; /* it is there, and is no link */
        if (size < 0 || ++links > MOST_LINKS) {
            errno = size < 0 ? errno : ELOOP;
            return NULL;
        }
        target[size] = '\0';
        g_string_truncate(done, target[0] == '/' ? root : parent);
        char *rest = g_strconcat(target, "/", path, NULL);
        g_free(expanded);
        path = expanded = rest;
    }
    return g_strdup(done->len > root ? done->str + root : "/");
}

char *path_in(const char *dir, const char *name)
{
    return g_strconcat(dir, g_str_has_suffix(dir, "/") ? "" : "/", name, NULL);
}

char *sysroot_prefix(const char *given)
{
    g_autofree char *real = given ? realpath(given, NULL) : NULL;
    return g_strdup(real && strcmp(real, "/") != 0 ? real : "");
}

char *sysroot_real_path(const char *sysroot, const char *path)
{
    return *sysroot ? sysroot_resolve(sysroot, "/", path, NULL) : realpath(path, NULL);
}

char *sysroot_host_path(const char *sysroot, const char *path)
{
    g_autofree char *real = sysroot_real_path(sysroot, path);
    return real ? g_strconcat(sysroot, real, NULL) : NULL;
}

char *sysroot_read_file(const char *sysroot, const char *path, size_t limit, size_t *size)
{
    g_autofree char *host_path = sysroot_host_path(sysroot, path);
    struct stat status;
    char *bytes = NULL;
    if (host_path && stat(host_path, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size <= limit)
        g_file_get_contents(host_path, &bytes, size, NULL);
    return bytes;
}
