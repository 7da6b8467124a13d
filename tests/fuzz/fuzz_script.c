/* Reads the input as a script, and as a configuration file. */
#include "fuzz.h"

#include "../../audit/cli/option_table.h"
#include "audit/wiring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    wiring_free(wiring_read("input", text, "."));

    g_assert_true(
        g_file_set_contents_full("input.conf", text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Options) options = g_new0(Options, 1);
    g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    bool is_read = config_read("input.conf", options, given, &error);
    g_assert_true(is_read == !error);
    return 0;
}
