#include "audit/output_file.h"
#include "cli/out_of_memory.h"
#include "cli/run.h"
#include "cli/say.h"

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

static void give_up(void)
{
    static const char message[] =
        "suppaudit: out of memory; audit fewer files at once, or give --jobs 1\n";
    file_update_abandon();
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_TROUBLE);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    /* A closed pipe or a quota is then an error like any other, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    on_out_of_memory(give_up);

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
