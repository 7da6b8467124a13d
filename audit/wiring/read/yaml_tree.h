/* A YAML file as a tree, with its aliases and merge keys resolved. It lasts for one pass. */
#pragma once

#include "reader.h"

typedef struct YamlNode {
    const char *key;               /* NULL for an item of a sequence */
    const char *text;              /* of a scalar; else NULL */
    unsigned line;                 /* where the text begins */
    struct YamlNode *first, *last; /* of the children, which aliases share */
    struct YamlNode *next;
    size_t weight; /* about the bytes of it all, with each alias written out */
    unsigned height;
} YamlNode;

/* The entries of all documents. NULL if the text is no YAML, or past a limit. */
const YamlNode *yaml_tree_parse(Script *script, const char *text, WiringFault *error);

/* NULL if there is none, or `node` is NULL. */
const YamlNode *yaml_child(const YamlNode *node, const char *key);
const char *yaml_text(const YamlNode *node, const char *key);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares what it is given. */
#define FOR_EACH_CHILD(child, node) \
    for (const YamlNode *child = (node) ? (node)->first : NULL; child; child = child->next)
/* NOLINTEND(bugprone-macro-parentheses) */
