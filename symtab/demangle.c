#include "symtab/demangle.h"

#include <setjmp.h>
#include <string.h>

/* Debian has libiberty's headers in a folder of their own; Fedora and RHEL do not. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

enum {
    LONGEST_MANGLED = 1024, /* libiberty's own bound, which keeps its recursion shallow */
    MOST_NODES = 100000,    /* real names expand to a few thousand */
    LONGEST_DEMANGLED = 1 << 18,
};

typedef struct demangle_component DemangleNode;

typedef struct {
    const DemangleNode *first, *end; /* the array that holds all nodes */
    unsigned visited;
    bool is_exotic, is_partial;
} TreeSurvey;

bool name_is_mangled(const char *name)
{
    /* The vector ABI's _ZGVbN2v_cos is no C++: a guard variable's _ZGV is followed by a name. */
    if (strncmp(name, "_ZGV", 4) == 0 && g_ascii_islower(name[4]))
        return false;
    return name[0] == '_' && (name[1] == 'Z' || (name[1] == 'R' && g_ascii_isupper(name[2])));
}

static bool is_plain_literal(const DemangleNode *literal)
{
    return literal->u.s_binary.left->type != DEMANGLE_COMPONENT_TYPED_NAME;
}

/* libiberty drops the return type of such a function where it is the scope of a local name. */
static bool is_template_function(const DemangleNode *node)
{
    if (node->type != DEMANGLE_COMPONENT_TYPED_NAME)
        return false;
    for (node = node->u.s_binary.left;;) {
        if (node->type == DEMANGLE_COMPONENT_LOCAL_NAME)
            node = node->u.s_binary.right;
        else if (node->type == DEMANGLE_COMPONENT_CONST_THIS ||
                 node->type == DEMANGLE_COMPONENT_REFERENCE_THIS ||
                 node->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS ||
                 node->type == DEMANGLE_COMPONENT_VOLATILE_THIS)
            node = node->u.s_binary.left;
        else
            return node->type == DEMANGLE_COMPONENT_TEMPLATE;
    }
}

/*
 * Walks the tree as the printer will, following each back-reference anew, and gives up where
 * that would take too long: 200 bytes can stand for billions of nodes.
 */
static bool survey_node(const DemangleNode *node, TreeSurvey *survey)
{
    if (!node || node < survey->first || node >= survey->end)
        return true;
    if (++survey->visited > MOST_NODES)
        return false;

    switch ((int)node->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
        return true;
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        survey->is_exotic = true;
        return true;
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        survey->is_exotic = true;
        return survey_node(node->u.s_unary_num.sub, survey);
    case DEMANGLE_COMPONENT_LAMBDA:
        return survey_node(node->u.s_unary_num.sub, survey);
    case DEMANGLE_COMPONENT_LITERAL:
    case DEMANGLE_COMPONENT_LITERAL_NEG:
        survey->is_exotic |= !is_plain_literal(node);
        break;
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        survey->is_partial |= is_template_function(node->u.s_binary.left);
        break;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CLONE:
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_TEMPLATE_ARGLIST:
    case DEMANGLE_COMPONENT_PACK_EXPANSION:
    case DEMANGLE_COMPONENT_FUNCTION_TYPE:
    case DEMANGLE_COMPONENT_POINTER:
    case DEMANGLE_COMPONENT_REFERENCE:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
    case DEMANGLE_COMPONENT_CONST:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_VTABLE:
    case DEMANGLE_COMPONENT_TYPEINFO:
    case DEMANGLE_COMPONENT_TYPEINFO_NAME:
    case DEMANGLE_COMPONENT_GUARD:
    case DEMANGLE_COMPONENT_TLS_INIT:
    case DEMANGLE_COMPONENT_TLS_WRAPPER:
        break;
    default:
        survey->is_exotic = true;
    }
    return survey_node(node->u.s_binary.left, survey) &&
           survey_node(node->u.s_binary.right, survey);
}

typedef struct {
    GString *text;
    jmp_buf too_long;
} Output;

/* Template parameters expand only while printing. The printer owns no memory, so it can be left. */
static void append_output(const char *text, size_t length, void *data)
{
    Output *output = data;
    if (output->text->len + length > LONGEST_DEMANGLED)
        longjmp(output->too_long, 1);
    g_string_append_len(output->text, text, (gssize)length);
}

static bool print_tree(DemangleNode *tree, GString *out)
{
    Output output = {.text = out};
    if (setjmp(output.too_long))
        return false;
    return cplus_demangle_print_callback(DMGL_PARAMS | DMGL_ANSI, tree, append_output, &output);
}

Demangled demangle(const char *name, GString *out)
{
    g_string_truncate(out, 0);
    if (!name_is_mangled(name))
        return DEMANGLE_NOT_MANGLED;
    size_t length = strlen(name);
    if (length > LONGEST_MANGLED)
        return DEMANGLE_FAILED;

    g_autofree void *nodes = NULL;
    DemangleNode *tree = cplus_demangle_v3_components(name, DMGL_PARAMS | DMGL_ANSI, &nodes);
    if (!tree)
        return DEMANGLE_FAILED;
    TreeSurvey survey = {.first = nodes, .end = (const DemangleNode *)nodes + 2 * length};
    if (!survey_node(tree, &survey) || !print_tree(tree, out))
        return DEMANGLE_FAILED;
    if (survey.is_partial)
        return DEMANGLE_PARTIAL;
    return survey.is_exotic ? DEMANGLE_EXOTIC : DEMANGLE_PLAIN;
}

/* The demangler counts through a binder's lifetimes one by one, even where it prints none. */
static bool may_bind_many_lifetimes(const char *name)
{
    for (const char *at = name; (at = strchr(at + 1, 'G'));)
        if (strchr("FD", at[-1]) && strcspn(at + 1, "_") > 1)
            return true;
    return false;
}

bool demangle_rust_v0(const char *name, GString *out)
{
    Output output = {.text = g_string_truncate(out, 0)};
    if (strlen(name) > LONGEST_MANGLED || may_bind_many_lifetimes(name))
        return false;
    if (setjmp(output.too_long))
        return false;
    return rust_demangle_callback(name, 0, append_output, &output);
}
