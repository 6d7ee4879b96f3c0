#include "base/cpu.h"

#include <evocade/pool.h>

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* Waking a thread takes longer than the interval between two generations, so a thread spins for
 * this long before it blocks. */
enum { SPIN_NANOSECONDS = 200000 };

typedef struct pool_job {
    void (*task)(void *, size_t);
    void *context;
    size_t count;
    atomic_size_t next_index;
} pool_job;

struct evc_pool {
    int thread_count, worker_count;
    pid_t worker_pid; /* the process in which the workers run, or 0 before they start */
    pthread_mutex_t lock;
    pthread_cond_t job_posted, job_finished;
    pool_job *job;            /* the job that workers may join, or nullptr */
    atomic_uint sequence;     /* incremented for each job, and for the stop request */
    atomic_uint active_count; /* workers that are running tasks of the job */
    bool stopping;
    pthread_t workers[];
};

static void run_tasks(pool_job *job) {
    for (size_t i = job->next_index++; i < job->count; i = job->next_index++) {
        job->task(job->context, i);
    }
}

static int64_t get_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Spins while (*counter == value) equals `while_equal`, for at most SPIN_NANOSECONDS. It yields, to
 * limit the cost when threads outnumber cores. */
static void spin_wait(const atomic_uint *counter, unsigned value, bool while_equal) {
    int64_t deadline = get_nanoseconds() + SPIN_NANOSECONDS;
    while ((*counter == value) == while_equal && get_nanoseconds() < deadline) {
        sched_yield();
    }
}

static void *run_worker(void *argument) {
    evc_pool *pool = argument;
    evc_enter_default_float_mode();
    for (unsigned last_sequence = 0;;) {
        spin_wait(&pool->sequence, last_sequence, true);
        pthread_mutex_lock(&pool->lock);
        while (pool->sequence == last_sequence) {
            pthread_cond_wait(&pool->job_posted, &pool->lock);
        }
        last_sequence = pool->sequence;
        pool_job *job = pool->job;
        bool stopping = pool->stopping;
        if (job) {
            pool->active_count++;
        }
        pthread_mutex_unlock(&pool->lock);
        if (stopping) {
            return nullptr;
        }
        if (!job) {
            continue;
        }
        run_tasks(job);
        pthread_mutex_lock(&pool->lock);
        pool->active_count--;
        if (pool->active_count == 0) {
            pthread_cond_signal(&pool->job_finished);
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

/* If pthread_create fails, the pool runs with fewer workers. */
static void start_workers(evc_pool *pool) {
    pool->worker_pid = getpid();
    pool->worker_count = 0;
    pool->sequence = 0;
    pool->active_count = 0;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->job_posted, nullptr);
    pthread_cond_init(&pool->job_finished, nullptr);
    /* Workers block signals, so that the application's threads receive them. */
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
    while (pool->worker_count < pool->thread_count - 1 &&
           pthread_create(&pool->workers[pool->worker_count], nullptr, run_worker, pool) == 0) {
        pool->worker_count++;
    }
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
}

/* A null `job` requests the workers to stop. */
static void post_job(evc_pool *pool, pool_job *job) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->stopping = !job;
    pool->sequence++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_posted);
}

static void wait_for_workers(evc_pool *pool) {
    spin_wait(&pool->active_count, 0, false);
    pthread_mutex_lock(&pool->lock);
    pool->job = nullptr;
    while (pool->active_count) {
        pthread_cond_wait(&pool->job_finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void evc_pool_run(evc_pool *pool, size_t count, void (*task)(void *context, size_t index),
                  void *context) {
    evc_float_mode mode = evc_enter_default_float_mode();
    if (count > 1 && evc_pool_threads(pool) > 1) {
        pool_job job = {.task = task, .context = context, .count = count};
        if (pool->worker_pid != getpid()) {
            start_workers(pool);
        }
        post_job(pool, &job);
        run_tasks(&job);
        wait_for_workers(pool);
    } else {
        for (size_t i = 0; i < count; i++) {
            task(context, i);
        }
    }
    evc_restore_float_mode(mode);
}

static int count_available_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : EVC_MAX_THREADS;
}

evc_status evc_pool_create(int thread_count, evc_pool **pool) {
    *pool = nullptr;
    if (thread_count < 0 || thread_count > EVC_MAX_THREADS) {
        return evc_fail(EVC_BAD_ARGUMENT, "threads must be in 1..%d, or 0 for all cores, not %d",
                        EVC_MAX_THREADS, thread_count);
    }
    if (thread_count == 0) {
        thread_count = count_available_cores();
    }
    *pool = calloc(1, sizeof **pool + (size_t)thread_count * sizeof(pthread_t));
    if (!*pool) {
        return evc_out_of_memory();
    }
    (*pool)->thread_count = thread_count;
    return EVC_OK;
}

void evc_pool_destroy(evc_pool *pool) {
    if (pool && pool->worker_pid == getpid()) {
        post_job(pool, nullptr);
        for (int i = 0; i < pool->worker_count; i++) {
            pthread_join(pool->workers[i], nullptr);
        }
    }
    free(pool);
}

int evc_pool_threads(const evc_pool *pool) {
    return pool ? pool->thread_count : 1;
}
