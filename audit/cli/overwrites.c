#include "inputs.h"

#include "audit/output_file.h"
#include "audit/sources.h"
#include "audit/text_file.h"

#include <elf.h>
#include <string.h>

static const char since_report[] = "the --since report", baseline[] = "the baseline";

/* Notes what a file is to the run, by where a write to it would land. The first role stays. */
static void claim(GHashTable *roles, const char *path, const char *role)
{
    g_autofree char *target = path ? file_target(path) : NULL;
    if (target && !g_hash_table_contains(roles, target))
        g_hash_table_insert(roles, g_steal_pointer(&target), (char *)role);
}

static void claim_each(GHashTable *roles, const GPtrArray *paths, const char *role)
{
    FOR_EACH (const char, path, paths)
        claim(roles, path, role);
}

static GHashTable *roles_of(const Options *options, const Inputs *inputs, const Logs *logs,
                            const Scope *scope)
{
    GHashTable *roles = STRING_TABLE(NULL);
    FOR_EACH (const RuleFile, file, inputs->files)
        claim(roles, file->path, "a rule file");
    FOR_EACH (const Wiring, wiring, inputs->wirings) {
        claim(roles, wiring->path, "a script");
        claim_each(roles, wiring->parts, "a script");
        claim_each(roles, wiring->included, "a file of options");
    }
    claim_each(roles, inputs->unaudited, "a rule file");
    FOR_EACH (const Object, object, scope->objects)
        if (object->gaps)
            claim(roles, object->host_path, "a program or library");
    if (logs)
        claim_each(roles, logs_files(logs), "a log");
    for (char **path = options->with; path && *path; path++)
        claim(roles, *path, "a --with report");
    claim(roles, options->config, "the configuration");
    claim(roles, options->since, since_report);
    claim(roles, options->baseline, baseline);
    return roles;
}

/* Which debug files, sources and scripts a run reads turns out later, so none is replaced. */
static const char *role_by_nature(const char *target)
{
    if (file_opens_with(target, ELFMAG))
        return "a program or library";
    if (!g_file_test(target, G_FILE_TEST_EXISTS))
        return NULL;
    return path_names_code(target)         ? "a source file"
           : text_is_script(target, "", 0) ? "a script"
                                           : NULL;
}

/* `renews` is the one role that this output is meant to replace; it may be NULL. */
static bool check_output(GHashTable *roles, const char *option, const char *path,
                         const char *renews, GError **error)
{
    if (!path ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return true;
    char *target = file_target(path);
    const char *role = g_hash_table_lookup(roles, target) ?: role_by_nature(target);
    g_hash_table_insert(roles, target, (char *)"another output");
    return !role || role == renews ||
           usage_error(error, "%s would overwrite %s, which is %s; name another file", option, path,
                       role);
}

bool check_overwrites(const Options *options, const Inputs *inputs, const Logs *logs,
                      const Scope *scope, GError **error)
{
    if (!options->outputs->len && !options->write_baseline && !options->write_rules)
        return true;
    g_autoptr(GHashTable) roles = roles_of(options, inputs, logs, scope);
    FOR_EACH (const ReportOutput, output, options->outputs)
        if (!check_output(roles, "--output", output->path,
                          strcmp(output->format->id, "json") == 0 ? since_report : NULL, error))
            return false;
    return check_output(roles, "--write-baseline", options->write_baseline, baseline, error) &&
           check_output(roles, "--write-rules", options->write_rules, NULL, error);
}
