/* The services that data/web/ provides to the module. */
#pragma once

#include "base/wasm.h"

#include <stddef.h>
#include <stdint.h>

/* Each kind of job has its own worker. data/web/viewer.js uses these values. */
typedef enum evc_job_kind { EVC_JOB_TRAINING, EVC_JOB_POPULATION } evc_job_kind;

/* ---- In the page and in a worker ---- */

/* Sets a named output of the page, such as "status" or "digest". */
EVC_IMPORT(publish) void evc_host_publish(const char *name, const char *text);

/* ---- In the page ---- */

/* Displays a canvas of render/draw/canvas/host.h. */
EVC_IMPORT(present) void evc_host_present(int canvas, const char *title);
/* `events` is EVC_EVENT bits. */
EVC_IMPORT(play_sounds) void evc_host_play_sounds(int32_t events);
/* Returns NaN if no score is stored under `key`. */
EVC_IMPORT(read_score) double evc_host_read_score(const char *key);
EVC_IMPORT(write_score) void evc_host_write_score(const char *key, double score);

/* Passes a serialised bundle to evc_web_run_job in a worker, after cancelling the previous job. */
EVC_IMPORT(start_job) void evc_host_start_job(evc_job_kind kind, const void *bytes, size_t size);
/* No result of a cancelled job is delivered. */
EVC_IMPORT(cancel_job) void evc_host_cancel_job(evc_job_kind kind);

/* ---- In a worker ---- */

/* Sends a serialised bundle to the page. */
EVC_IMPORT(post_result) void evc_host_post_result(const void *bytes, size_t size);
