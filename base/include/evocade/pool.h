/* A thread pool. Workers start on first use, sleep when idle, and restart in a forked child. A pool
 * must not be used by two threads at once. A NULL pool runs tasks on the calling thread. */
#ifndef EVOCADE_POOL_H
#define EVOCADE_POOL_H

#include <evocade/status.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EVC_MAX_THREADS = 1024 };

typedef struct evc_pool evc_pool;

/* `thread_count` includes the calling thread; 0 selects every core in the affinity mask. */
evc_status evc_pool_create(int thread_count, evc_pool **pool);
void evc_pool_destroy(evc_pool *pool);
int evc_pool_threads(const evc_pool *pool);

/* Calls task(context, i) for each i in 0..count - 1, in any order, and waits for completion. Tasks
 * run in the default floating-point mode. */
void evc_pool_run(evc_pool *pool, size_t count, void (*task)(void *context, size_t index),
                  void *context);

#ifdef __cplusplus
}
#endif
#endif
