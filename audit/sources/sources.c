#include "audit/sources.h"

#include "audit/literals.h"
#include "audit/progress.h"
#include "call_search.h"
#include "scan.h"

#include <stdlib.h>

enum {
    /* Between batches of files the search drops what is settled, once that is worth its cost. */
    FILES_IN_A_BATCH = 1024,
    SHARE_SETTLED_FOR_A_NEW_AIM = 8, /* one in so many of the open questions */
};

struct Sources {
    Project *project;
    SourceSettings settings;
    GHashTable *rule_files; /* the real paths of those that are no witness, and their names */
    GHashTable *inquiries;  /* by all that was asked, to Inquiry */
    GPtrArray *queue;       /* Inquiry * */
    GHashTable *offered;    /* the name of a SourceNear, to it */
    GTree *gaps;            /* a path, to its ProjectGap */
    GPtrArray *warnings;
    CallSearch *calls;
};

static int compare_paths(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

Sources *sources_new(Project *project, const SourceSettings *settings)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){project,
                         *settings,
                         STRING_TABLE(NULL),
                         .inquiries = STRING_TABLE(inquiry_free),
                         .queue = g_ptr_array_new(),
                         .offered = g_hash_table_new(g_str_hash, g_str_equal),
                         .gaps = g_tree_new_full(compare_paths, NULL, NULL, g_free),
                         .warnings = g_ptr_array_new_with_free_func(g_free),
                         .calls = call_search_new()};
    /* A C file that keeps rules in its literals is still a witness, since its strings are none. */
    FOR_EACH (const RuleFile, file, settings->rule_files) {
        char *real = path_may_hold_literals(file->path) ? NULL : realpath(file->path, NULL);
        if (!real)
            continue;
        g_hash_table_add(sources->rule_files, g_strdup(path_base(real)));
        g_hash_table_add(sources->rule_files, real);
    }
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->rule_files);
    g_hash_table_unref(sources->inquiries);
    g_ptr_array_unref(sources->queue);
    g_hash_table_unref(sources->offered);
    g_tree_unref(sources->gaps);
    g_ptr_array_unref(sources->warnings);
    call_search_free(sources->calls);
    g_free(sources);
}

const SourceAnswer *sources_ask(Sources *sources, Pattern pattern, unsigned sees)
{
    g_autofree char *key = g_strdup_printf("%d %x %s", pattern.syntax, sees, pattern.text);
    Inquiry *inquiry = g_hash_table_lookup(sources->inquiries, key);
    if (inquiry)
        return &inquiry->answer;
    inquiry = inquiry_new(pattern, sees);
    g_hash_table_insert(sources->inquiries, g_steal_pointer(&key), inquiry);
    const SourceNear *near =
        inquiry->stem ? g_hash_table_lookup(sources->offered, inquiry->stem) : NULL;
    if (near)
        inquiry->answer = (SourceAnswer){SOURCE_FOUND, near->place, near->name, .is_defined = true};
    else if (inquiry->names_file || inquiry_is_searchable(inquiry) ||
             ((sees & SEES_SOURCE) && !strstr(pattern.text, ".so")))
        g_ptr_array_add(sources->queue, inquiry);
    return &inquiry->answer;
}

const SourceCall *sources_ask_call(Sources *sources, Pattern caller, Pattern callee)
{
    return call_search_ask(sources->calls, caller, callee);
}

static bool is_rule_file(const Sources *sources, const char *path)
{
    g_autofree char *real =
        g_hash_table_contains(sources->rule_files, path_base(path)) ? realpath(path, NULL) : NULL;
    return real && g_hash_table_contains(sources->rule_files, real);
}

static void note_gap(Sources *sources, const ProjectGap *gap)
{
    g_tree_insert(sources->gaps, (char *)gap->path, g_memdup2(gap, sizeof *gap));
}

typedef struct {
    Sources *sources;
    const GArray *files; /* ProjectFile */
    SourceSearch search;
    unsigned done;
} SourceRun;

static void visit_file(const SourceText *source, void *data)
{
    SourceRun *run = data;
    if (!source->fault && !is_rule_file(run->sources, source->file->path))
        search_file(&run->search, source);
    pthread_mutex_lock(&run->search.lock);
    if (source->fault)
        note_gap(run->sources, &(ProjectGap){source->file->path, source->fault,
                                             "make it readable, or move it out of the project"});
    progress_show("source files", ++run->done, run->files->len);
    pthread_mutex_unlock(&run->search.lock);
}

/* How many things the search has yet to find. */
static unsigned count_open(const GPtrArray *inquiries)
{
    unsigned open = 0;
    FOR_EACH (const Inquiry, inquiry, inquiries)
        open += (inquiry->sure.rank != RANK_DEFINITION) + (inquiry->sure.rank == RANK_NONE) +
                (inquiry->sure.rank == RANK_NONE && !maker_is_likely(&inquiry->maker));
    return open;
}

static void read_files(SourceRun *run)
{
    const GArray *files = run->files;
    const GPtrArray *inquiries = run->sources->queue;
    for (unsigned first = 0, aimed_at = 0; first < files->len; first += FILES_IN_A_BATCH) {
        unsigned open = count_open(inquiries);
        if (first == 0 || aimed_at - open > aimed_at / SHARE_SETTLED_FOR_A_NEW_AIM) {
            aimed_at = open;
            if (!search_aim(&run->search, inquiries))
                return;
        }
        source_files_read(&g_array_index(files, ProjectFile, first),
                          MIN(files->len - first, FILES_IN_A_BATCH), run->sources->settings.jobs,
                          visit_file, run);
    }
}

/* A sparse checkout lacks thousands of files, and git may refuse each submodule: say it once. */
static void warn_of_gaps(Sources *sources)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(sources->gaps); node; node = g_tree_node_next(node)) {
        ProjectGap *gap = g_tree_node_value(node);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, gap->help));
        if (g_hash_table_insert(counts, (char *)gap->help, GSIZE_TO_POINTER(count + 1)))
            g_ptr_array_add(firsts, gap);
    }
    g_ptr_array_set_size(sources->warnings, 0);
    FOR_EACH (const ProjectGap, gap, firsts) {
        size_t others = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, gap->help)) - 1;
        g_autofree char *more = others ? g_strdup_printf(" (and %zu more)", others) : NULL;
        g_ptr_array_add(sources->warnings,
                        g_strdup_printf("%s: %s%s; the sources may not be whole, so no rule is "
                                        "removed for a name that they lack; %s",
                                        gap->path, gap->cause, more ?: "", gap->help));
    }
}

static void conclude(Sources *sources, Inquiry *inquiry)
{
    SourceAnswer *answer = &inquiry->answer;
    families_conclude(inquiry);
    inquiry_conclude(inquiry);
    if (answer->presence == SOURCE_FOUND)
        return;
    GTreeNode *gap = g_tree_node_first(sources->gaps);
    answer->unreadable = gap ? g_tree_node_key(gap) : NULL;
    bool was_sought =
        inquiry->names_file ? !inquiry->has_namesake_file : inquiry_is_searchable(inquiry);
    bool may_be_there = answer->unreadable || maker_is_likely(inquiry_maker(inquiry));
    answer->presence = was_sought && !may_be_there ? SOURCE_NOT_THERE : SOURCE_CANNOT_TELL;
    if (answer->near.name)
        g_hash_table_insert(sources->offered, answer->near.name, &answer->near);
}

static void answer_queue(Sources *sources)
{
    const GPtrArray *inquiries = sources->queue;
    const FileList *list = project_witnesses(sources->project);
    FOR_EACH (const ProjectGap, gap, list->gaps)
        note_gap(sources, gap);
    g_autoptr(Families) families = families_new(inquiries);
    g_autoptr(Templates) templates = templates_new();
    SourceRun run = {sources, list->files, {families, templates, PTHREAD_MUTEX_INITIALIZER}};
    paths_search(inquiries, list->files);
    read_files(&run);
    search_rest(&run.search);
    templates_match(templates, inquiries);

    warn_of_gaps(sources);
    FOR_EACH (Inquiry, inquiry, inquiries)
        conclude(sources, inquiry);
}

void sources_run(Sources *sources)
{
    bool has_project = *project_roots(sources->project) != NULL;
    if (has_project && call_search_is_due(sources->calls))
        call_search_run(sources->calls, project_witnesses(sources->project)->files,
                        sources->settings.jobs);
    if (has_project && sources->queue->len > 0)
        answer_queue(sources);
    g_ptr_array_set_size(sources->queue, 0);
}

const char *const *sources_roots(const Sources *sources)
{
    return project_roots(sources->project);
}

const GPtrArray *sources_warnings(const Sources *sources)
{
    return sources->warnings;
}
