/* Cooperative cancellation: a signal handler or another thread sets a flag that long operations
 * poll. A null flag is never set. */
#pragma once

#include <evocade/status.h>

static inline bool evc_is_cancelled(const volatile int *flag) {
    return flag && __atomic_load_n(flag, __ATOMIC_RELAXED);
}

/* Fails with EVC_INTERRUPTED once the flag is set. */
static inline evc_status evc_check_cancellation(const volatile int *flag) {
    return evc_is_cancelled(flag) ? evc_fail(EVC_INTERRUPTED, "interrupted") : EVC_OK;
}
