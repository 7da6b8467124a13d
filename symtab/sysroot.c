#include "sysroot.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_LINKS = 40
}; /* as in the kernel */

char *sysroot_real_path(const char *sysroot, const char *path)
{
    if (!*sysroot)
        return realpath(path, NULL);

    size_t root = strlen(sysroot);
    g_autoptr(GString) done = g_string_new(sysroot);
    g_autoptr(GString) rest = g_string_new(path);
    for (unsigned links = 0; rest->len > 0;) {
        size_t length = strcspn(rest->str, "/");
        g_autofree char *step = g_strndup(rest->str, length);
        g_string_erase(rest, 0, (gssize)MIN(length + 1, rest->len));
        if (strcmp(step, "..") == 0 && done->len > root)
            g_string_truncate(done, (size_t)(strrchr(done->str, '/') - done->str));
        if (!*step || strcmp(step, ".") == 0 || strcmp(step, "..") == 0)
            continue;

        size_t parent = done->len;
        g_string_append_printf(done, "/%s", step);
        struct stat status;
        if (lstat(done->str, &status) != 0)
            return NULL;
        if (!S_ISLNK(status.st_mode))
            continue;
        g_autofree char *target = g_file_read_link(done->str, NULL);
        if (!target || ++links > MOST_LINKS) {
            errno = ELOOP;
            return NULL;
        }
        g_string_truncate(done, target[0] == '/' ? root : parent);
        g_string_prepend(g_string_prepend_c(rest, '/'), target);
    }
    return g_strdup(done->len > root ? done->str + root : "/");
}

char *sysroot_host_path(const char *sysroot, const char *path)
{
    g_autofree char *real = sysroot_real_path(sysroot, path);
    return real ? g_strconcat(sysroot, real, NULL) : NULL;
}
