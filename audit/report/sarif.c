/* --format sarif: SARIF 2.1.0, within what GitHub takes. It has no use for accepted findings. */
#include "formats.h"

#include "audit/text_file.h"

#define SCHEMA_URL \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/*
 * GitHub knows a line by a polynomial over the UTF-16 units from its start, blanks left out, and by
 * how many lines before it had the same.
 */
enum {
    HASHED_UNITS = 100,
    HASH_BASE = 37,
    END_OF_FILE = 0xffff,
};

/* Without blanks, and with each line ending as a newline. Ends in END_OF_FILE. */
static gunichar2 *hashed_units(const char *text, size_t length, long *count)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    char *kept = valid;
    for (const char *at = valid; *at; at++)
        if (!strchr(" \t", *at) && !(at[0] == '\r' && at[1] == '\n'))
            *kept++ = *at;
    *kept = '\0';
    gunichar2 *units = g_utf8_to_utf16(g_strdelimit(valid, "\r", '\n'), -1, NULL, count, NULL);
    units[(*count)++] = END_OF_FILE;
    return units;
}

/* char *, for each line of the file; none if it cannot be read. */
static GPtrArray *line_hashes(const char *path)
{
    GPtrArray *hashes = g_ptr_array_new_with_free_func(g_free);
    size_t length = 0;
    long count = 0;
    g_autofree char *text = regular_file_read(path, LARGEST_RULE_FILE, &length);
    g_autofree gunichar2 *units = text ? hashed_units(text, length, &count) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (long start = 0; start < count; start++) {
        if (start > 0 && units[start - 1] != '\n')
            continue;
        uint64_t hash = 0;
        for (long i = start; i < start + HASHED_UNITS; i++)
            hash = hash * HASH_BASE + (i < count ? units[i] : 0);
        unsigned times = GPOINTER_TO_UINT(g_hash_table_lookup(seen, &hash)) + 1;
        g_hash_table_insert(seen, g_memdup2(&hash, sizeof hash), GUINT_TO_POINTER(times));
        g_ptr_array_add(hashes, g_strdup_printf("%" G_GINT64_MODIFIER "x:%u", hash, times));
    }
    return hashes;
}

/* The upload action warns of each hash that differs from its own, where it can read the file. */
static json_t *fingerprints_json(const Annotation *annotation, GHashTable *hashes_by_path)
{
    const char *path = finding_path(annotation->finding), *own = annotation->fingerprint;
    GPtrArray *hashes = g_hash_table_lookup(hashes_by_path, path);
    if (!hashes)
        g_hash_table_insert(hashes_by_path, g_strdup(path), hashes = line_hashes(path));
    unsigned index = MAX(annotation->finding->span.line, 1) - 1;
    return json_pack("{s:s, s:s}", "primaryLocationLineHash",
                     index < hashes->len ? hashes->pdata[index] : own, "suppaudit/v1", own);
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

static json_t *result_json(const Annotation *annotation, void *hashes_by_path)
{
    const Finding *finding = annotation->finding;
    /* A viewer reads [text](target) as a link, and braces as a place for arguments. */
    g_autoptr(GString) text = g_string_new(annotation->text);
    g_string_replace(text, "](", "\\](", 0);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    return json_pack("{s:s, s:s, s:{s:s}, s:[o], s:o}", "ruleId", finding->check->id, "level",
                     level_id(finding->level), "message", "text", text->str, "locations",
                     location_json(finding, annotation->path), "partialFingerprints",
                     fingerprints_json(annotation, hashes_by_path));
}

static json_t *check_json(const Check *check)
{
    g_autofree char *help =
        g_strdup_printf("%s\n\n%s\n\nExample:\n%s", check->why, check->mend, check->example);
    return json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s}, s:{s:s}}", "id", check->id,
                     "shortDescription", "text", check->summary, "fullDescription", "text",
                     check->why, "help", "text", help, "defaultConfiguration", "level",
                     level_id(check->level));
}

void write_sarif(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    JsonList checks = json_list_open(
        out, "{\"$schema\": \"" SCHEMA_URL
             "\",\n \"version\": \"2.1.0\",\n \"runs\": [{\"columnKind\": \"unicodeCodePoints\",\n"
             " \"tool\": {\"driver\": {\"name\": \"suppaudit\", \"version\": \"" VERSION
             "\", \"rules\": [");
    for (const Check *const *check = all_checks; *check; check++)
        json_list_put(&checks, check_json(*check));
    g_autoptr(GHashTable) hashes_by_path = STRING_TABLE(g_ptr_array_unref);
    annotations_put(json_list_open(out, "]}},\n \"results\": ["), report, result_json,
                    hashes_by_path);
    fputs("]}]}\n", out);
}
