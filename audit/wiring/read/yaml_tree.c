#include "yaml_tree.h"

#include <yaml.h>

/* A few lines of aliases can stand for a tree of any size. No workflow comes near these. */
enum {
    TALLEST_TREE = 64,
    MOST_ALIASED_BYTES = 16 << 20,
    NODE_BYTES = 64,
};

typedef struct {
    Script *script;
    yaml_parser_t parser;
    GHashTable *anchors; /* a name to its node, once that is complete */
    size_t aliased;      /* bytes */
    WiringFault *error;  /* its line is 0 while there is none */
} YamlReader;

const YamlNode *yaml_child(const YamlNode *node, const char *key)
{
    FOR_EACH_CHILD (child, node)
        if (g_strcmp0(child->key, key) == 0)
            return child;
    return NULL;
}

const char *yaml_text(const YamlNode *node, const char *key)
{
    const YamlNode *child = yaml_child(node, key);
    return child ? child->text : NULL;
}

/* It gets a copy, since a node has one place among its siblings. */
static void add_child(YamlReader *reader, YamlNode *node, const char *key, const YamlNode *child)
{
    YamlNode *copy = script_keep(reader->script, child, sizeof *child);
    copy->key = key;
    copy->next = NULL;
    *(node->last ? &node->last->next : &node->first) = copy;
    node->last = copy;
    node->weight += child->weight;
    node->height = MAX(node->height, child->height + 1);
}

static void *fail(YamlReader *reader, Trap trap, const char *subject, yaml_mark_t mark)
{
    *reader->error = (WiringFault){trap, .subject = subject, .line = (unsigned)mark.line + 1};
    return NULL;
}

/* `from` is a mapping or a sequence of them. An entry that is already there stays. */
static void merge(YamlReader *reader, YamlNode *node, const YamlNode *from, GHashTable *keys)
{
    FOR_EACH_CHILD (entry, from) {
        if (!entry->key)
            merge(reader, node, entry, keys);
        else if (g_hash_table_add(keys, (char *)entry->key))
            add_child(reader, node, entry->key, entry);
    }
}

static const YamlNode *read_yaml_node(YamlReader *reader, unsigned depth);

static void read_entries(YamlReader *reader, YamlNode *node, unsigned depth)
{
    YamlNode merged = {0};
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (const YamlNode *key, *value;
         (key = read_yaml_node(reader, depth)) && (value = read_yaml_node(reader, depth));) {
        const char *name = key->text ?: "?";
        if (strcmp(name, "<<") == 0)
            add_child(reader, &merged, NULL, value);
        else
            add_child(reader, node, name, value);
        g_hash_table_add(keys, (char *)name);
    }
    merge(reader, node, &merged, keys);
}

/* NULL at the end of a mapping, a sequence or the text, and after an error. */
static const YamlNode *node_of_event(YamlReader *reader, const yaml_event_t *event, unsigned depth)
{
    if (event->type == YAML_ALIAS_EVENT) {
        const YamlNode *known = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);
        if (!known)
            return fail(reader, TRAP_NOT_YAML, "not YAML", event->start_mark);
        reader->aliased += known->weight;
        return reader->aliased > MOST_ALIASED_BYTES || depth + known->height > TALLEST_TREE
                   ? fail(reader, TRAP_CUT_SHORT, "cut short", event->start_mark)
                   : known;
    }
    if (depth > TALLEST_TREE || reader->script->is_cut)
        return fail(reader, TRAP_CUT_SHORT, "cut short", event->start_mark);
    YamlNode node = {.line = (unsigned)event->start_mark.line + 1, .weight = NODE_BYTES};
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        char *text =
            script_keep(reader->script, event->data.scalar.value, event->data.scalar.length + 1);
        node.text = g_strchomp(g_strdelimit(text, ALL_MARKS, ' '));
        node.weight += event->data.scalar.length;
        node.line += event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        anchor = event->data.mapping_start.anchor;
        read_entries(reader, &node, depth + 1);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        for (const YamlNode *item; (item = read_yaml_node(reader, depth + 1));)
            add_child(reader, &node, NULL, item);
    } else {
        return NULL;
    }
    YamlNode *kept = script_keep(reader->script, &node, sizeof node);
    if (anchor)
        g_hash_table_insert(reader->anchors, g_strdup((const char *)anchor), kept);
    return kept;
}

static const YamlNode *read_yaml_node(YamlReader *reader, unsigned depth)
{
    yaml_event_t event;
    while (!reader->error->line && yaml_parser_parse(&reader->parser, &event)) {
        bool is_frame = event.type == YAML_STREAM_START_EVENT ||
                        event.type == YAML_DOCUMENT_START_EVENT ||
                        event.type == YAML_DOCUMENT_END_EVENT;
        const YamlNode *node = is_frame ? NULL : node_of_event(reader, &event, depth);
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

const YamlNode *yaml_tree_parse(Script *script, const char *text, WiringFault *error)
{
    /* A comment in another encoding says nothing of the wiring. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GHashTable) anchors = STRING_TABLE(NULL);
    YamlReader reader = {script, .anchors = anchors, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)valid, strlen(valid));
    YamlNode root = {.line = 1};
    for (const YamlNode *document; (document = read_yaml_node(&reader, 0));)
        FOR_EACH_CHILD (entry, document)
            add_child(&reader, &root, entry->key, entry);
    yaml_parser_delete(&reader.parser);
    return error->line ? NULL : script_keep(script, &root, sizeof root);
}
