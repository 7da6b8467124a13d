/* How rules reach their runtimes: through scripts, or compiled into a program. Nothing is run. */
#pragma once

#include "audit/findings.h"

/* A rule file that a script hands to a tool. */
typedef struct {
    char *path;
    RuleReading reading;
} WiredFile;

typedef struct {
    unsigned line;
    Level level;
    char *message;
    char *help;    /* may be NULL */
    char *subject; /* as the script spells it, so that a baseline can name it */
} WiringFault;

/* Owns all that it holds. */
typedef struct {
    char *path;
    GArray *files; /* WiredFile: those that are there, once for each depth that they are used at */
    GPtrArray *preloads; /* char *: likewise */
    GArray *faults;      /* WiringFault */
} Wiring;

/* Is it a script, Makefile, CMake file, workflow or .valgrindrc, rather than rules? */
bool text_is_script(const char *path, const char *text, size_t length);

/* `sysroot` is where preloaded libraries are looked for; it may be NULL. */
Wiring *wiring_read(const char *path, const char *text, const char *sysroot);
void wiring_free(Wiring *wiring);

/* Adds the faults as findings. The wiring must outlive the report. */
void wiring_report(const Wiring *wiring, Report *report);

/*
 * Appends to `files` (RuleFile *) what __lsan_default_suppressions() and its siblings return in
 * each --bin, and to `warnings` (char *) where that cannot be worked out.
 */
void find_embedded_rules(const Scope *scope, GPtrArray *files, GPtrArray *warnings);
