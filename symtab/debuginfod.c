#include "debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

/* The client brings in curl and TLS, which a run without --debuginfod should never load. */
static void *client_function(const char *name)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    return library ? dlsym(library, name) : NULL;
}

/* NULL if the client works. elfutils can be built with a stub in its place, as conda-forge's is. */
static const char *client_fault(void)
{
    void *(*begin)(void) = client_function("debuginfod_begin");
    void (*end)(void *) = client_function("debuginfod_end");
    if (!begin || !end)
        return "libdebuginfod.so.1 is not installed";
    void *client = begin();
    if (!client)
        return "libdebuginfod.so.1 gives no client; it may be elfutils' stub, which cannot fetch";
    end(client);
    return NULL;
}

bool debuginfod_check(GError **error)
{
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    const char *cause = servers && *servers ? client_fault() : "DEBUGINFOD_URLS names no server";
    if (cause)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--debuginfod: %s", cause);
    return !cause;
}

char *debuginfod_fetch(const char *build_id, GError **error)
{
    void *(*begin)(void) = client_function("debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = client_function("debuginfod_find_debuginfo");
    void (*end)(void *) = client_function("debuginfod_end");

    char *path = NULL;
    void *client = begin();
    int result = client ? find(client, build_id, 0, &path) : -ENOMEM;
    if (client)
        end(client);
    if (result >= 0) {
        close(result);
        return path;
    }
    if (result != -ENOENT)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "debuginfod failed: %s",
                    g_strerror(-result));
    return NULL;
}
