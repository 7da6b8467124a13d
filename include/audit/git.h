/*
 * Asks git about a checkout. It runs without a shell, starts no program that the checkout's
 * settings name, writes nothing and fetches nothing.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Git Git;

/*
 * `top` is the absolute top of a checkout. `arguments` is NULL-terminated, and begins with one of
 * the commands that git.c lists. Give none an option that compares with the working tree or
 * converts (-m, --filters, --textconv, %G), since those run the checkout's programs. Never NULL: if
 * git cannot be started, it gives no output and git_finish() says why.
 */
Git *git_start(const char *top, const char *const *arguments);

/* Queues bytes for its input. They are sent while output is awaited, so neither side can block. */
void git_write(Git *git, const char *bytes, size_t length);

/* The output up to the next `separator`; NULL at its end. It lasts until the next read. */
char *git_read_record(Git *git, char separator);

/* The next `length` bytes; NULL if there are fewer. They last until the next read. */
const char *git_read_bytes(Git *git, size_t length);

/*
 * Waits for it, and frees `git`. Returns its exit status if that is 0 or 1, which are git's yes and
 * no. Else returns -1, with the cause in git's words. Output that was not read is dropped.
 */
int git_finish(Git *git, GError **error);
