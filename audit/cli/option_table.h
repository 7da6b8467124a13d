/* The table of options, for the readers of the command line and of the configuration file. */
#pragma once

#include "options.h"

/* Stores `value`, which is NULL for a flag, in `field`. The error need not name the option. */
typedef bool (*OptionSetter)(void *field, const char *value, GError **error);

typedef struct {
    const char *name;     /* NULL in a row that is only a heading of --help */
    const char *argument; /* NULL for a flag */
    const char *help;
    OptionSetter set;
    size_t field; /* the offset in Options */
    char letter;
} Option;

/* Ends with a row that has no help. */
extern const Option all_options[];

/* NULL if there is none. */
const Option *option_find(const char *name);

bool option_set(const Option *option, Options *options, const char *value, GError **error);

/* Appends a copy to a NULL-terminated list, which may be NULL. */
void list_add(char ***list, const char *value);
