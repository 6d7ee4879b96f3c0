/* The number of levels, and of failures among them, that certifies a policy as solving a task. */
#pragma once

/* Returns the smallest power of two from 512 at which a policy with no failure passes the test of
 * evc_compute_max_failures, or 32768 if that is smaller. */
int evc_count_certification_levels(double solved_rate, int attempt_count);

/* Returns the most failures in `level_count` episodes whose one-sided Clopper-Pearson bound reaches
 * `solved_rate`, at 99% confidence over `attempt_count` attempts (Bonferroni); or 0 if none do. */
int evc_compute_max_failures(double solved_rate, int level_count, int attempt_count);
