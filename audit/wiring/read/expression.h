/*
 * What the parts of the reader for Python and Meson share; their expressions are much alike. A list
 * is a value with MARK_ITEM on both sides of each item, so that adding lists is adding strings. A
 * dictionary is a list of KEY=VALUE.
 */
#pragma once

#include "reader.h"

typedef struct {
    Cursor in;
    bool is_meson;
    unsigned brackets;     /* that are open, within which a line does not end */
    const char *target;    /* the variable that the last operand was, if it was one; else NULL */
    const char *statement; /* where it begins */
} ExpressionParser;

typedef struct {
    const char *name;     /* the last part of the function's name */
    const char *receiver; /* the value before the dot; NULL if there is no dot */
    const char *owner;    /* the variable before the dot; may be NULL */
    Words arguments;
    Words keywords; /* KEY=VALUE */
} ScriptCall;

/* Past blanks and comments, but not past the end of a statement. */
void parser_skip(ExpressionParser *parser);

/* Moves past `token` if it is next. */
bool parser_take(ExpressionParser *parser, const char *token);

const char *parser_name(ExpressionParser *parser);
const char *parse_expression(ExpressionParser *parser);

/* A string and those that adjoin it; NULL if none is next. */
const char *parse_strings(ExpressionParser *parser);

/* With the values of `arguments` and `keywords` in the place of {}, {0}, {key} or Meson's @0@. */
const char *string_format(ExpressionParser *parser, const char *format, Words arguments,
                          Words keywords);

/* Does what the call does, and returns its value. */
const char *make_call(ExpressionParser *parser, const ScriptCall *call);

/* The value of the KEY=VALUE that has this key; NULL if there is none. */
const char *keyword_value(Words keywords, const char *key);

/* Gives a variable of the environment its value, for some later command. */
void set_environment_variable(ExpressionParser *parser, const char *name, const char *value);

static inline const char *list_of(Script *script, Words items)
{
    return value_printf(script, MARK_ITEM "%s" MARK_ITEM, value_join(script, items, MARK_ITEM));
}

static inline bool value_is_list(const char *value)
{
    return *value == *MARK_ITEM;
}
