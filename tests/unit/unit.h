/* cmocka, with the headers that it expects to find before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
