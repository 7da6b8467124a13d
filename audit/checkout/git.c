#include "audit/git.h"

#include "audit/words.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

/* Plumbing, which uses no filter, textconv, external diff or signature unless it is asked to. */
static const char safe_commands[] =
    "cat-file check-ignore diff-tree ls-files ls-tree merge-base rev-list rev-parse";

struct Git {
    GPid pid;
    GError *error;         /* why it was not started */
    struct pollfd ends[3]; /* of its input, output and errors; the fd is -1 once closed */
    GString *streams[3];   /* likewise: what is yet to be sent, and what has come */
    size_t sent, taken;    /* of the input; of the output, by the caller */
    bool is_input_complete;
};

/* Inside a hook, GIT_DIR and its kin would lead elsewhere. The user's configuration still counts.
 */
static char **environment_for(const char *top)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) inherited = g_get_environ();
    for (char **setting = inherited; *setting; setting++)
        if (!g_str_has_prefix(*setting, "GIT_") || g_str_has_prefix(*setting, "GIT_CONFIG_"))
            g_strv_builder_add(builder, *setting);
    g_autofree char *above = g_path_get_dirname(top);
    g_autofree char *ceiling = g_strconcat("GIT_CEILING_DIRECTORIES=", above, NULL);
    /* An older git has no GIT_NO_LAZY_FETCH, and is stopped by the empty list of protocols. */
    const char *const own[] = {ceiling, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1",
                               "GIT_ALLOW_PROTOCOL="};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_strv_builder_add(builder, own[i]);
    return g_strv_builder_end(builder);
}

Git *git_start(const char *top, const char *const *arguments)
{
    g_assert(words_hold(safe_commands, arguments[0]));
    /* An older git would take "false" for the name of the monitor. */
    const char *const first[] = {"git", "--no-pager",      "-C", top,
                                 "-c",  "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        g_strv_builder_add(builder, first[i]);
    for (; *arguments; arguments++)
        g_strv_builder_add(builder, *arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder), environment = environment_for(top);

    Git *git = g_new(Git, 1);
    *git = (Git){.ends = {{-1, POLLOUT}, {-1, POLLIN}, {-1, POLLIN}},
                 .streams = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)}};
    if (g_spawn_async_with_pipes(
            NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
            &git->pid, &git->ends[STDIN_FILENO].fd, &git->ends[STDOUT_FILENO].fd,
            &git->ends[STDERR_FILENO].fd, &git->error))
        g_unix_set_fd_nonblocking(git->ends[STDIN_FILENO].fd, true, NULL);
    return git;
}

void git_write(Git *git, const char *bytes, size_t length)
{
    g_string_append_len(git->streams[STDIN_FILENO], bytes, (gssize)length);
}

static void close_end(Git *git, int stream)
{
    if (git->ends[stream].fd >= 0)
        close(git->ends[stream].fd);
    git->ends[stream].fd = -1;
}

static void move_bytes(Git *git, int stream)
{
    char block[1 << 16];
    GString *bytes = git->streams[stream];
    ssize_t moved = stream == STDIN_FILENO ? write(git->ends[stream].fd, bytes->str + git->sent,
                                                   bytes->len - git->sent)
                                           : read(git->ends[stream].fd, block, sizeof block);
    if (moved > 0 && stream == STDIN_FILENO)
        git->sent += (size_t)moved;
    else if (moved > 0)
        g_string_append_len(bytes, block, moved);
    else if (moved == 0 || (errno != EINTR && errno != EAGAIN))
        close_end(git, stream);
}

/* Waits for one step on any stream. False if the `awaited` one has ended. */
static bool exchange(Git *git, int awaited)
{
    if (git->ends[awaited].fd < 0)
        return false;
    g_string_erase(git->streams[STDOUT_FILENO], 0, (gssize)git->taken);
    git->taken = 0;
    if (git->sent == git->streams[STDIN_FILENO]->len) {
        g_string_truncate(git->streams[STDIN_FILENO], git->sent = 0);
        if (git->is_input_complete)
            close_end(git, STDIN_FILENO);
    }
    int first = git->streams[STDIN_FILENO]->len > 0 ? STDIN_FILENO : STDOUT_FILENO;
    if (poll(git->ends + first, G_N_ELEMENTS(git->ends) - first, -1) < 0)
        return errno == EINTR;
    for (int stream = first; stream <= STDERR_FILENO; stream++)
        if (git->ends[stream].revents)
            move_bytes(git, stream);
    return true;
}

char *git_read_record(Git *git, char separator)
{
    const GString *output = git->streams[STDOUT_FILENO];
    for (size_t searched = 0;;) {
        char *start = output->str + git->taken;
        char *end = memchr(start + searched, separator, output->len - git->taken - searched);
        if (end) {
            *end = '\0';
            git->taken = (size_t)(end + 1 - output->str);
            return start;
        }
        searched = output->len - git->taken;
        if (!exchange(git, STDOUT_FILENO))
            return NULL;
    }
}

const char *git_read_bytes(Git *git, size_t length)
{
    const GString *output = git->streams[STDOUT_FILENO];
    while (output->len - git->taken < length)
        if (!exchange(git, STDOUT_FILENO))
            return NULL;
    git->taken += length;
    return output->str + git->taken - length;
}

static int wait_for_answer(Git *git, GError **error)
{
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(git->pid, &status, 0));
    if (WIFEXITED(status) && WEXITSTATUS(status) <= 1)
        return WEXITSTATUS(status);
    const char *said = git->streams[STDERR_FILENO]->str, *fatal = strstr(said, "fatal: ");
    said = fatal ? fatal + strlen("fatal: ") : *said ? said : "it ended without a message";
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "git failed: %.*s",
                (int)strcspn(said, "\n"), said);
    return -1;
}

int git_finish(Git *git, GError **error)
{
    git->is_input_complete = true;
    while (exchange(git, STDOUT_FILENO) || exchange(git, STDERR_FILENO))
        git->taken = git->streams[STDOUT_FILENO]->len;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        close_end(git, stream);
    int status = git->error ? -1 : wait_for_answer(git, error);
    if (git->error)
        g_set_error(error, git->error->domain, git->error->code, "git could not be run: %s",
                    git->error->code == G_SPAWN_ERROR_NOENT ? "it is not installed"
                                                            : git->error->message);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        g_string_free(git->streams[stream], true);
    g_clear_error(&git->error);
    g_free(git);
    return status;
}
