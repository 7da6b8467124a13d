#include "debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    void *(*begin)(void);
    int (*find)(void *client, const char *build_id, int length, char **path);
    void (*set_verbose_fd)(void *client, int fd);
    void (*end)(void *client);
} ClientFunctions;

/* The client brings in curl and TLS, which a run without --debuginfod should never load. */
static ClientFunctions load_client(void)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return (ClientFunctions){0};
    return (ClientFunctions){
        .begin = dlsym(library, "debuginfod_begin"),
        .find = dlsym(library, "debuginfod_find_debuginfo"),
        .set_verbose_fd = dlsym(library, "debuginfod_set_verbose_fd"),
        .end = dlsym(library, "debuginfod_end"),
    };
}

/* NULL if the client works. elfutils can be built with a stub in its place, as conda-forge's is. */
static const char *client_fault(void)
{
    ClientFunctions call = load_client();
    if (!call.begin || !call.end)
        return "libdebuginfod.so.1 is not installed";
    void *client = call.begin();
    if (!client)
        return "libdebuginfod.so.1 gives no client; it may be elfutils' stub, which cannot fetch";
    call.end(client);
    return call.set_verbose_fd ? NULL : "libdebuginfod.so.1 is older than that of elfutils 0.183";
}

bool debuginfod_has_servers(void)
{
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    return servers && servers[strspn(servers, " ")];
}

bool debuginfod_check(GError **error)
{
    const char *cause =
        debuginfod_has_servers() ? client_fault() : "DEBUGINFOD_URLS names no server";
    if (cause)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--debuginfod: %s", cause);
    else /* each retry would wait for a whole timeout again */
        g_setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
    return !cause;
}

/*
 * What one query came to. The client returns ENOENT for any HTTP error, and keeps that in its cache
 * as it does a 404. Only its log tells them apart.
 */
typedef struct {
    char *path;      /* of the file, if it was found */
    char *failure;   /* why some server gave no answer; NULL if all did */
    char *cache_dir; /* may be NULL */
    bool was_asked, was_answered, timed_out;
} Fetch;

static void fetch_clear(Fetch *fetch)
{
    g_free(fetch->path);
    g_free(fetch->failure);
    g_free(fetch->cache_dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetch, fetch_clear)

/* The first group of the first match; NULL if there is none. The caller frees. */
static char *find_in_log(const char *log, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, log, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void read_log(Fetch *fetch, int fd, int result)
{
    off_t size = MAX(lseek(fd, 0, SEEK_END), 0);
    g_autofree char *log = g_malloc0((size_t)size + 1);
    if (pread(fd, log, (size_t)size, 0) < 0)
        *log = '\0';
    fetch->cache_dir = find_in_log(log, "checking cache dir (.*)");
    fetch->was_asked = strstr(log, "server response");
    fetch->was_answered = strstr(log, "error: 404") || strstr(log, "read a file");
    fetch->timed_out = result == -ETIME || strstr(log, "server response Timeout");
    g_autofree char *status = find_in_log(log, "returned error: (?!404)(\\d+)");
    fetch->failure =
        status
            ? g_strconcat("HTTP status ", status, NULL)
            : find_in_log(log, "server response (?!No error|HTTP response code|.*read a file)(.*)");
    if (!fetch->failure && result != -ENOENT)
        fetch->failure = g_strdup(g_strerror(-result));
}

static Fetch query(const char *build_id)
{
    ClientFunctions call = load_client();
    g_assert(call.begin && call.end); /* debuginfod_check has passed */
    Fetch fetch = {0};
    int log = memfd_create("debuginfod", MFD_CLOEXEC), result = -ENOMEM;
    void *client = log >= 0 ? call.begin() : NULL;
    if (client) {
        call.set_verbose_fd(client, log);
        result = call.find(client, build_id, 0, &fetch.path);
        call.end(client);
    }
    if (fetch.path)
        close(result);
    else
        read_log(&fetch, log, result);
    if (log >= 0)
        close(log);
    return fetch;
}

/* In the client's cache, where an empty file stands for a miss. NULL if there is no such file. */
static char *cached_file(const char *cache_dir, const char *build_id, bool is_empty)
{
    struct stat status;
    g_autofree char *path = g_build_filename(cache_dir ?: "", build_id, "debuginfo", NULL);
    return cache_dir && stat(path, &status) == 0 && (status.st_size == 0) == is_empty
               ? g_steal_pointer(&path)
               : NULL;
}

/* The query that made this process give up on the servers; set once, and kept. */
static Fetch *given_up;

static Fetch fetch_afresh(const char *build_id)
{
    const Fetch *last = g_atomic_pointer_get(&given_up);
    if (last)
        return (Fetch){cached_file(last->cache_dir, build_id, false), g_strdup(last->failure)};
    Fetch fetch = query(build_id);
    g_autofree char *miss = fetch.was_asked ? NULL : cached_file(fetch.cache_dir, build_id, true);
    if (miss && unlink(miss) == 0) {
        fetch_clear(&fetch);
        fetch = query(build_id);
    }
    /* While one server answers, another that refuses at once costs nothing. */
    static gsize once;
    if (fetch.failure && (fetch.timed_out || !fetch.was_answered) && g_once_init_enter(&once)) {
        Fetch kept = {NULL, g_strdup(fetch.failure), g_strdup(fetch.cache_dir)};
        g_atomic_pointer_set(&given_up, g_memdup2(&kept, sizeof kept));
        g_once_init_leave(&once, 1);
    }
    return fetch;
}

char *debuginfod_fetch(const char *build_id, GError **error)
{
    g_auto(Fetch) fetch = fetch_afresh(build_id);
    if (!fetch.path && fetch.failure)
        g_set_error(error, DEBUGINFOD_ERROR, 0,
                    "a server in DEBUGINFOD_URLS failed (%s), so debug files may be lacking",
                    fetch.failure);
    return g_steal_pointer(&fetch.path);
}
