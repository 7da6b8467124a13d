#include "say.h"

#include "audit/report.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = printable(text);
    fprintf(stderr, "suppaudit: %s\n", line);
}
