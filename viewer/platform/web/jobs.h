/* Training and recomputation, which run in workers. A job and each of its results is a bundle.
 *
 * A job has a run's settings and at most one checkpoint to start from. For training, a nonzero
 * `generation` replaces the run's limits, and each result has the new rows of the history, their
 * best genomes and a checkpoint. For a population, the one result has the members of `generation`.
 */
#pragma once

#include "experiments/training/plan.h"
#include "viewer/playback/bundle.h"

/* Bounds the memory of a run's best genomes, and that of its checkpoints. */
constexpr size_t EVC_MAX_LIST_BYTES = 32 << 20;

/* Plans the run that the bundle's training settings describe. The caller frees `run`, after a
 * failure too. */
evc_status evc_plan_bundled_run(const evc_bundle *bundle, evc_run *run);
