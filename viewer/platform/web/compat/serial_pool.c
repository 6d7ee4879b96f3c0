/* A pool of one thread. A page that is opened from a file cannot share memory with its workers. */
#include <evocade/pool.h>

evc_status evc_pool_create(int, evc_pool **pool) {
    *pool = nullptr;
    return EVC_OK;
}

void evc_pool_destroy(evc_pool *) {
}

int evc_pool_threads(const evc_pool *) {
    return 1;
}

void evc_pool_run(evc_pool *, size_t count, void (*task)(void *context, size_t index),
                  void *context) {
    for (size_t index = 0; index < count; index++) {
        task(context, index);
    }
}
