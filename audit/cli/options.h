/* What the user asked for. One table of options feeds the command line, --help and the config. */
#pragma once

#include "audit/report.h"

typedef enum {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER
} ColorWhen;

/* One --output. */
typedef struct {
    const Format *format;
    char *path;
} ReportOutput;

/* Owns all that it holds. Lists are NULL-terminated, or NULL when empty. */
typedef struct {
    char **files, **excludes;
    char **configured_files; /* the configuration's, even where the command line names others */
    RuleReading reading;

    char **libs, **bins, **debug_dirs;
    char *sysroot;
    bool complete, debuginfod;
    unsigned jobs;

    char **sources;
    bool no_source;
    char *since;
    char **with, **logs;
    char **allocators, **dispatchers, **levels;
    GArray *replies; /* Reply */
    char *baseline, *write_baseline, *write_rules;
    bool diff, fix, unsafe_fixes, add_rules;
    char **fix_only;

    const Format *format;
    GArray *outputs; /* ReportOutput */
    ReportStyle style;
    ColorWhen color;

    char *why;
    const Check *explain;
    char *config;
    bool no_config, help, version;

    /* For the readers. */
    GHashTable *given;    /* the names of the command line's options, which win */
    unsigned config_line; /* that is being read; 0 for the command line */
} Options;

/* The defaults. */
Options *options_new(void);

/* Fails on bad usage. */
Options *options_read(char **argv, GError **error);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* As in .gitignore, an --exclude with no slash but at its end is for any one name in a path. */
bool glob_is_path(const char *glob);
bool path_is_excluded(const Options *options, const char *path);

void options_write_help(FILE *out);

/* Sets an error, and returns false. */
bool usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
