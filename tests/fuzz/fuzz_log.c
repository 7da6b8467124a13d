/* Reads the input as the log of a run. */
#include "fuzz.h"

#include "../../audit/evidence/logs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    Usage *usage = usage_new();
    bool is_read = usage_read_log(usage, "input", text, &error);
    g_assert_true(is_read == !error);
    usage_free(usage);
    return 0;
}
