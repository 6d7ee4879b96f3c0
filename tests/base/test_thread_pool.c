#include "tests/support/check.h"

#include <evocade/pool.h>

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_call(void *context, size_t index) {
    ((atomic_int *)context)[index]++;
}

static bool runs_each_task_once(evc_pool *pool, size_t count) {
    atomic_int call_counts[64] = {};
    evc_pool_run(pool, count, count_call, call_counts);
    for (size_t i = 0; i < 64; i++) {
        if (call_counts[i] != (i < count)) {
            return false;
        }
    }
    return true;
}

TEST(each_task_runs_once_even_after_fork) {
    evc_pool *pool;
    assert_ok(evc_pool_create(5, &pool));
    for (size_t iteration = 0; iteration < 500; iteration++) {
        assert_true(runs_each_task_once(pool, iteration % 64));
    }
#ifndef UNDER_THREAD_SANITIZER /* TSan does not support starting threads after a fork */
    pid_t child = fork();
    if (child == 0) {
        _exit(!runs_each_task_once(pool, 64));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
#endif
    evc_pool_destroy(pool);
    assert_fails(evc_pool_create(-1, &pool), EVC_BAD_ARGUMENT, "threads");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_even_after_fork),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
