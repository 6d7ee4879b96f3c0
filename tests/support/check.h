/* cmocka, plus assertions for statuses and floating-point values. */
#pragma once

#include "base/array.h"

#include <evocade/status.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Declares a test, for cmocka_unit_test. */
#define TEST(name) static void name(void **)

/* fail_msg does not return, but lacks the noreturn attribute. */
#define fail_test(...) \
    do { \
        fail_msg(__VA_ARGS__); \
        abort(); \
    } while (0)

#define assert_ok(call) \
    do { \
        const evc_status call_status = (call); \
        if (call_status != EVC_OK) { \
            fail_test("%s: %s", #call, evc_error()); \
        } \
    } while (0)

/* Asserts that `call` returns `status`, with a message that contains `substring`. */
#define assert_fails(call, status, substring) \
    do { \
        assert_int_equal(call, status); \
        if (!strstr(evc_error(), substring)) { \
            fail_test("message '%s' does not contain '%s'", evc_error(), substring); \
        } \
    } while (0)

#define assert_near(actual, expected, tolerance) \
    do { \
        double actual_value = (actual), expected_value = (expected); \
        if (!(fabs(actual_value - expected_value) <= (tolerance))) { \
            fail_test("%s is %.9g, expected %.9g", #actual, actual_value, expected_value); \
        } \
    } while (0)
