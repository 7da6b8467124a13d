/* The table of options, for the readers of the command line and of the configuration file. */
#pragma once

#include "options.h"

/* Stores `value`, which is NULL for a flag, in `field`. The error need not name the option. */
typedef bool (*OptionSetter)(void *field, const char *value, GError **error);

/* How the configuration file takes an option. */
typedef enum {
    OPTION_ONCE = 1 << 0,        /* not at all */
    OPTION_LIST = 1 << 1,        /* several values on a line */
    OPTION_ADDS = 1 << 2,        /* together with the command line's, which otherwise win */
    OPTION_PATH = 1 << 3,        /* from its own directory */
    OPTION_AFTER_COLON = 1 << 4, /* the path follows a colon */
    OPTION_GLOB = 1 << 5,        /* it is a path only if it holds a slash */
} OptionTrait;

typedef struct {
    const char *name;     /* NULL in a row that is only a heading of --help */
    const char *argument; /* NULL for a flag */
    const char *help;
    OptionSetter set;
    size_t field;    /* the offset in Options; 0 for a setter that takes the whole */
    unsigned traits; /* OptionTrait bits */
    char letter;
} Option;

/* Ends with a row that has no help. */
extern const Option all_options[];

/* NULL if there is none. */
const Option *option_find(const char *name);

bool option_set(const Option *option, Options *options, const char *value, GError **error);

/* The nearest .suppaudit.conf at or above the current directory; may be NULL. The caller frees. */
char *config_find(void);

/* Reads the file `options->config`. */
bool config_read(Options *options, GError **error);

/* Appends a copy to a NULL-terminated list, which may be NULL. */
void list_add(char ***list, const char *value);
