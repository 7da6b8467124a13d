#include "out_of_memory.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>

static void (*end_process)(void);
static struct sigaction earlier[NSIG];

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        end_process();
    g_log_default_handler(domain, level, message, data);
}

/* With no memory even for its message, GLib aborts; and some libraries use a null pointer. */
static void on_crash(int number)
{
    if (errno == ENOMEM)
        end_process();
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

void on_out_of_memory(void (*give_up)(void))
{
    static const int crashes[] = {SIGABRT, SIGSEGV, SIGTRAP};
    end_process = give_up;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    /* Jansson would leave out of a report what it cannot allocate. */
    json_set_alloc_funcs(g_malloc, g_free);
    /* GLib may fail to word its failure, over and over, until the stack is used up. */
    static char spare_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &earlier[crashes[i]]);
}
