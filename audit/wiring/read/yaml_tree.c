#include "yaml_tree.h"

#include <yaml.h>

/* A few lines of aliases can stand for a tree of any size. No workflow comes near these. */
enum {
    TALLEST_TREE = 64,
    MOST_ALIASED_BYTES = 16 << 20,
    NODE_BYTES = 64,
};

typedef struct {
    yaml_parser_t parser;
    GHashTable *anchors; /* a name to a copy of its node, once that is complete */
    size_t aliased;      /* bytes */
    WiringFault *error;  /* its line is 0 while there is none */
} YamlReader;

void yaml_tree_free(YamlNode *node)
{
    g_ptr_array_unref(node->children);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

const YamlNode *yaml_child(const YamlNode *node, const char *key)
{
    FOR_EACH (const YamlNode, child, yaml_children(node))
        if (g_strcmp0(child->key, key) == 0)
            return child;
    return NULL;
}

const char *yaml_text(const YamlNode *node, const char *key)
{
    const YamlNode *child = yaml_child(node, key);
    return child ? child->text : NULL;
}

static YamlNode *node_new(unsigned line)
{
    YamlNode *node = g_new(YamlNode, 1);
    *node = (YamlNode){.line = line,
                       .weight = NODE_BYTES,
                       .children = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_tree_free)};
    return node;
}

static YamlNode *node_copy(const YamlNode *node)
{
    YamlNode *copy = g_memdup2(node, sizeof *node);
    copy->key = g_strdup(node->key);
    copy->text = g_strdup(node->text);
    g_ptr_array_ref(copy->children);
    return copy;
}

static void add_child(YamlNode *node, YamlNode *child)
{
    node->weight += child->weight;
    node->height = MAX(node->height, child->height + 1);
    g_ptr_array_add(node->children, child);
}

static void *fail(YamlReader *reader, Trap trap, const char *subject, yaml_mark_t mark)
{
    *reader->error = (WiringFault){trap, .subject = subject, .line = (unsigned)mark.line + 1};
    return NULL;
}

/* `from` is a mapping or a sequence of them. An entry that is already there stays. */
static void merge(YamlNode *node, const YamlNode *from, GHashTable *keys)
{
    FOR_EACH (const YamlNode, entry, from->children) {
        if (!entry->key)
            merge(node, entry, keys);
        else if (g_hash_table_add(keys, entry->key))
            add_child(node, node_copy(entry));
    }
}

static YamlNode *read_yaml_node(YamlReader *reader, unsigned depth);

static void read_entries(YamlReader *reader, YamlNode *node, unsigned depth)
{
    g_autoptr(YamlNode) merged = node_new(0);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    while (true) {
        g_autoptr(YamlNode) key = read_yaml_node(reader, depth);
        YamlNode *value = key ? read_yaml_node(reader, depth) : NULL;
        if (!value)
            break;
        if (g_strcmp0(key->text, "<<") == 0) {
            add_child(merged, value);
            continue;
        }
        value->key = g_strdup(key->text ?: "?");
        g_hash_table_add(keys, value->key);
        add_child(node, value);
    }
    merge(node, merged, keys);
}

/* NULL at the end of a mapping, a sequence or the text, and after an error. */
static YamlNode *node_of_event(YamlReader *reader, const yaml_event_t *event, unsigned depth)
{
    g_autoptr(YamlNode) node = node_new((unsigned)event->start_mark.line + 1);
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_ALIAS_EVENT) {
        const YamlNode *known = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);
        if (!known)
            return fail(reader, TRAP_NOT_YAML, "not YAML", event->start_mark);
        reader->aliased += known->weight;
        return reader->aliased > MOST_ALIASED_BYTES || depth + known->height > TALLEST_TREE
                   ? fail(reader, TRAP_CUT_SHORT, "cut short", event->start_mark)
                   : node_copy(known);
    }
    if (depth > TALLEST_TREE)
        return fail(reader, TRAP_CUT_SHORT, "cut short", event->start_mark);
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        node->text =
            g_strchomp(g_strdelimit(g_strdup((char *)event->data.scalar.value), ALL_MARKS, ' '));
        node->weight += event->data.scalar.length;
        node->line += event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        anchor = event->data.mapping_start.anchor;
        read_entries(reader, node, depth + 1);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        for (YamlNode *item; (item = read_yaml_node(reader, depth + 1));)
            add_child(node, item);
    } else {
        return NULL;
    }
    if (anchor)
        g_hash_table_insert(reader->anchors, g_strdup((const char *)anchor), node_copy(node));
    return g_steal_pointer(&node);
}

static YamlNode *read_yaml_node(YamlReader *reader, unsigned depth)
{
    yaml_event_t event;
    while (!reader->error->line && yaml_parser_parse(&reader->parser, &event)) {
        bool is_frame = event.type == YAML_STREAM_START_EVENT ||
                        event.type == YAML_DOCUMENT_START_EVENT ||
                        event.type == YAML_DOCUMENT_END_EVENT;
        YamlNode *node = is_frame ? NULL : node_of_event(reader, &event, depth);
        yaml_event_delete(&event);
        if (!is_frame)
            return node;
    }
    if (reader->error->line)
        return NULL;
    bool is_tab = reader->parser.buffer.pointer && *reader->parser.buffer.pointer == '\t';
    return fail(reader, is_tab ? TRAP_TAB_IN_YAML : TRAP_NOT_YAML, is_tab ? "tab" : "not YAML",
                reader->parser.problem_mark);
}

YamlNode *yaml_tree_parse(const char *text, WiringFault *error)
{
    /* A comment in another encoding says nothing of the wiring. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GHashTable) anchors = STRING_TABLE(yaml_tree_free);
    YamlReader reader = {.anchors = anchors, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)valid, strlen(valid));
    g_autoptr(YamlNode) root = node_new(1);
    for (YamlNode *document; (document = read_yaml_node(&reader, 0)); yaml_tree_free(document))
        FOR_EACH (const YamlNode, entry, document->children)
            add_child(root, node_copy(entry));
    yaml_parser_delete(&reader.parser);
    return error->line ? NULL : g_steal_pointer(&root);
}
