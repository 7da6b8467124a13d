/*
 * Stands in for libdebuginfod.so.1 on the old glibc, which cannot load the system's. It serves one
 * file:// address in DEBUGINFOD_URLS, and like the real one it makes its cache when it is asked.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void *debuginfod_begin(void);
void debuginfod_end(void *client);
void debuginfod_set_verbose_fd(void *client, int fd);
int debuginfod_find_debuginfo(void *client, const char *build_id, int length, char **path);

void *debuginfod_begin(void)
{
    return getenv("DEBUGINFOD_URLS");
}

void debuginfod_end(void *client)
{
    (void)client;
}

void debuginfod_set_verbose_fd(void *client, int fd)
{
    (void)client;
    (void)fd;
}

int debuginfod_find_debuginfo(void *client, const char *build_id, int length, char **path)
{
    const char *folder = (const char *)client + strlen("file://");
    const char *cache = getenv("DEBUGINFOD_CACHE_PATH");
    if (cache)
        mkdir(cache, S_IRWXU);
    if (length != 0 || asprintf(path, "%s/buildid/%s/debuginfo", folder, build_id) < 0)
        return -EINVAL;
    int fd = open(*path, O_RDONLY);
    if (fd >= 0)
        return fd;
    free(*path);
    return -ENOENT;
}
