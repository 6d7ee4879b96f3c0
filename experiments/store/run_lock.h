/* A run lock marks a run as being trained. It is an OFD lock on the file DATABASE-runN.lock, so the
 * kernel releases it when its holder dies. */
#pragma once

#include <evocade/store.h>

/* Zero-initialise it. */
typedef struct evc_run_lock {
    char *path;
    int descriptor;
} evc_run_lock;

/* Returns EVC_BAD_ORDER if the run is already locked. */
evc_status evc_run_lock_acquire(evc_store *store, int64_t run_id, evc_run_lock *lock);
void evc_run_lock_release(evc_run_lock *lock);
/* Returns whether the file of a held lock was deleted, so that the lock excludes nobody. */
bool evc_is_lock_file_removed(const evc_run_lock *lock);
bool evc_is_run_locked(evc_store *store, int64_t run_id);
