/* Fetches debug files from the servers in DEBUGINFOD_URLS. The client is loaded at first use. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Does DEBUGINFOD_URLS name any? */
bool debuginfod_has_servers(void);

/* Fails if the client is not installed or no server is named. */
bool debuginfod_check(GError **error);

#define DEBUGINFOD_ERROR g_quark_from_static_string("debuginfod-error")

/*
 * The file's path in the client's cache. NULL without an error if every server says that it has
 * none. Once the servers have failed, only the cache is looked at. The error names no file.
 */
char *debuginfod_fetch(const char *build_id, GError **error);
