/* --format sarif: SARIF 2.1.0, within what GitHub takes. It has no use for accepted findings. */
#include "json_stream.h"

#define SCHEMA_URL \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

static json_t *check_json(const Check *check)
{
    g_autofree char *help =
        g_strdup_printf("%s\n\n%s\n\nExample:\n%s", check->why, check->mend, check->example);
    return json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s}, s:{s:s}}", "id", check->id,
                     "shortDescription", "text", check->summary, "fullDescription", "text",
                     check->why, "help", "text", help, "defaultConfiguration", "level",
                     level_id(check->level));
}

/* What is worked out once for each file. */
typedef struct {
    char *path;
    GPtrArray *line_hashes;
} Artifact;

static void artifact_free(void *data)
{
    Artifact *artifact = data;
    g_ptr_array_unref(artifact->line_hashes);
    g_free(artifact->path);
    g_free(artifact);
}

static const Artifact *artifact_of(GHashTable *artifacts, const char *path)
{
    Artifact *artifact = g_hash_table_lookup(artifacts, path);
    if (!artifact) {
        artifact = g_new(Artifact, 1);
        *artifact = (Artifact){path_in_checkout(path), file_line_hashes(path)};
        g_hash_table_insert(artifacts, (char *)path, artifact);
    }
    return artifact;
}

static json_t *fingerprints_json(Listed listed, const Artifact *artifact, GHashTable *seen)
{
    g_autofree char *own = listed_fingerprint(listed, artifact->path, seen);
    unsigned index = MAX(listed.finding->span.line, 1) - 1;
    /* The upload action warns of each that differs from its own, where it can read the file. */
    const char *of_line =
        index < artifact->line_hashes->len ? artifact->line_hashes->pdata[index] : own;
    return json_pack("{s:s, s:s}", "primaryLocationLineHash", of_line, "suppaudit/v1", own);
}

static json_t *location_json(const Finding *finding, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strconcat(*path == '/' ? "file://" : "", escaped, NULL);
    Columns columns = finding_columns(finding);
    int line = (int)MAX(finding->span.line, 1), start = (int)MAX(columns.start, 1);
    return json_pack("{s:{s:{s:s}, s:{s:i, s:i, s:i, s:i}}}", "physicalLocation",
                     "artifactLocation", "uri", uri, "region", "startLine", line, "startColumn",
                     start, "endLine", line, "endColumn", MAX((int)columns.end, start + 1));
}

static json_t *result_json(Listed listed, GHashTable *artifacts, GHashTable *seen)
{
    const Finding *finding = listed.finding;
    const Artifact *artifact = artifact_of(artifacts, finding_path(finding));
    g_autofree char *full = finding_in_full(finding);
    /* A viewer reads [text](target) as a link, and braces as a place for arguments. */
    g_autoptr(GString) text = g_string_new(full);
    g_string_replace(text, "](", "\\](", 0);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    return json_pack("{s:s, s:s, s:{s:o}, s:[o], s:o}", "ruleId", finding->check->id, "level",
                     level_id(finding->level), "message", "text", json_text(text->str), "locations",
                     location_json(finding, artifact->path), "partialFingerprints",
                     fingerprints_json(listed, artifact, seen));
}

static void write_sarif(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    fputs("{\"$schema\": \"" SCHEMA_URL
          "\",\n \"version\": \"2.1.0\",\n \"runs\": [{\"columnKind\": \"unicodeCodePoints\",\n"
          " \"tool\": {\"driver\": {\"name\": \"suppaudit\", \"version\": \"" VERSION
          "\", \"rules\": [",
          out);
    for (unsigned i = 0; all_checks[i]; i++)
        json_put_element(out, i, check_json(all_checks[i]));
    fputs("]}},\n \"results\": [", out);
    g_autoptr(GArray) list = list_findings(report, false);
    g_autoptr(GHashTable) artifacts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, artifact_free);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    for (unsigned i = 0; i < list->len; i++)
        json_put_element(out, i, result_json(g_array_index(list, Listed, i), artifacts, seen));
    fputs("]}]}\n", out);
}

const Format format_sarif = {"sarif", write_sarif};
