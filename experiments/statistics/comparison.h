/* The stages of evc_compare and evc_comparison_write. */
#pragma once

#include <evocade/comparison.h>

constexpr size_t EVC_RESAMPLE_COUNT = 10'000;

/* Fills `suites` and, with `include_published`, `published`, from the groups and their results. */
evc_status evc_compare_suites(evc_comparison *comparison, bool include_published);
/* Fills `caption` and `notes`. */
evc_status evc_annotate_comparison(evc_comparison *comparison, bool include_published);

/* True if `settings` has exactly these pairs, in any order. */
bool evc_has_exact_options(const evc_settings *settings, evc_pairs pairs);
/* True if the group is compared with every group that shares a task with it. */
bool evc_is_common_opponent(const evc_comparison *comparison, size_t group_index);
/* Formats a step count, such as "1.25 M". Returns `buffer`. */
const char *evc_format_steps(double steps, char buffer[EVC_VALUE_SIZE]);

evc_status evc_write_comparison_csv(const evc_comparison *comparison, FILE *file);
