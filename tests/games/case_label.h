/* Names the failing case of a test that loops over seeds or options. The test calls label_case in
 * each iteration and clear_case_label after the loop, and has report_case_label as its teardown. */
#pragma once

[[gnu::format(printf, 1, 2)]] void label_case(const char *format, ...);
void clear_case_label(void);
/* Prints the label if the test exited without clearing it. */
int report_case_label(void **);
