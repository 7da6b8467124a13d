/* A YAML file as a tree, with its aliases and merge keys resolved. */
#pragma once

#include "reader.h"

typedef struct {
    char *key;           /* NULL for an item of a sequence */
    char *text;          /* of a scalar; else NULL */
    unsigned line;       /* where the text begins */
    GPtrArray *children; /* YamlNode *: of a mapping or a sequence; else empty. Aliases share it */
    size_t weight;       /* about the bytes of it all, with each alias written out */
    unsigned height;
} YamlNode;

/* The entries of all documents. NULL if the text is no YAML, or past a limit. */
YamlNode *yaml_tree_parse(const char *text, WiringFault *error);
void yaml_tree_free(YamlNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlNode, yaml_tree_free)

static inline const GPtrArray *yaml_children(const YamlNode *node)
{
    return node ? node->children : NULL;
}

/* NULL if there is none, or `node` is NULL. */
const YamlNode *yaml_child(const YamlNode *node, const char *key);
const char *yaml_text(const YamlNode *node, const char *key);
