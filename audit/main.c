#include "audit/output_file.h"
#include "cli/run.h"

#include <errno.h>
#include <jansson.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

static Status run(const Options *options, GError **error)
{
    if (options->help)
        options_write_help(stdout);
    else if (options->version)
        puts("suppaudit " VERSION);
    else if (options->explain)
        report_write_check(options->explain, &options->style, stdout);
    else
        return run_audit(options, error);
    return STATUS_CLEAN;
}

/* It may run in a signal handler, and allocates nothing. */
static void exit_for_lack_of_memory(void)
{
    static const char message[] =
        "suppaudit: out of memory; audit fewer files at once, or give --jobs 1\n";
    file_update_abandon();
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_TROUBLE);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        exit_for_lack_of_memory();
    g_log_default_handler(domain, level, message, data);
}

static struct sigaction earlier_actions[NSIG];

/* With no memory even for its message, GLib aborts; and some libraries use a null pointer. */
static void on_crash(int number)
{
    if (errno == ENOMEM)
        exit_for_lack_of_memory();
    sigaction(number, &earlier_actions[number], NULL);
    raise(number);
}

/* The libraries end the process, each in its own way, when they cannot allocate. */
static void catch_lack_of_memory(void)
{
    static const int crashes[] = {SIGABRT, SIGSEGV, SIGTRAP};
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    /* Jansson would leave out of a report what it cannot allocate. */
    json_set_alloc_funcs(g_malloc, g_free);
    /* GLib may fail to word its failure, over and over, until the stack is used up. */
    static char spare_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &earlier_actions[crashes[i]]);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    /* A closed pipe or a quota is then an error like any other, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_lack_of_memory();

#ifdef M_MMAP_THRESHOLD
    /* Each object's tables reuse the memory of the last, and so cost no page faults. */
    enum {
        LARGEST_REUSED_BLOCK = 16 << 20
    };
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BLOCK);
    mallopt(M_TOP_PAD, LARGEST_REUSED_BLOCK);
    /* Merging small blocks as they are freed, and still in the cache, is cheaper than later. */
    mallopt(M_MXFAST, 0);
#endif

    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_read(argv, &error);
    Status status = options ? run(options, &error) : STATUS_TROUBLE;
    if (!error && stream_finish(stdout, "standard output", &error))
        return (int)status;
    say("%s", error->message);
    if (!options)
        say("try 'suppaudit --help'");
    return STATUS_TROUBLE;
}
