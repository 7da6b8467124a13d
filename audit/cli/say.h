#pragma once

#include <glib.h>

/* Writes a line to standard error, in which users' text stays text. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
