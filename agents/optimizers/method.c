#include "agents/optimizers/method.h"

/* Min multiplications per task: about the cost of dispatching one to the pool. */
static constexpr size_t MIN_TASK_COST = 1 << 17;

/* The header of an allocation. Its data follows, at the next aligned address. */
struct evc_allocation {
    evc_allocation *next;
    size_t size;
};

static void *get_allocation_data(evc_allocation *allocation) {
    char *data = (char *)(allocation + 1);
    return data + -(uintptr_t)data % sizeof(evc_floats);
}

static void free_allocation(evc_optimizer *optimizer, evc_allocation **link) {
    evc_allocation *allocation = *link;
    *link = allocation->next;
    optimizer->allocated_bytes -= allocation->size;
    free(allocation);
}

void evc_free_allocations(evc_optimizer *optimizer) {
    while (optimizer->allocations) {
        free_allocation(optimizer, &optimizer->allocations);
    }
}

static evc_status add_allocation(evc_optimizer *optimizer, size_t count, size_t size) {
    if (size && count > (EVC_MAX_OPTIMIZER_BYTES - optimizer->allocated_bytes) / size) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "%s would need over %zu GiB of memory; use a smaller population or network",
                        optimizer->owner_name, EVC_MAX_OPTIMIZER_BYTES >> 30);
    }
    /* calloc touches few pages, so exceeding the limit is detected quickly. */
    evc_allocation *allocation = calloc(sizeof *allocation + sizeof(evc_floats) + count * size, 1);
    if (!allocation) {
        return evc_out_of_memory();
    }
    *allocation = (evc_allocation){.next = optimizer->allocations, .size = count * size};
    optimizer->allocations = allocation;
    optimizer->allocated_bytes += allocation->size;
    return EVC_OK;
}

void *evc_optimizer_alloc(evc_optimizer *optimizer, void *previous, size_t count, size_t size) {
    if (optimizer->memory_status != EVC_OK) {
        return nullptr;
    }
    if (previous) {
        evc_allocation **link = &optimizer->allocations;
        while (get_allocation_data(*link) != previous) {
            link = &(*link)->next;
        }
        free_allocation(optimizer, link);
    }
    optimizer->memory_status = add_allocation(optimizer, count, size);
    return optimizer->memory_status == EVC_OK ? get_allocation_data(optimizer->allocations)
                                              : nullptr;
}

void evc_copy_member(const evc_optimizer *optimizer, size_t index, float *genome) {
    const void *member = optimizer->method->get_member(optimizer, index, genome);
    if (member != genome) {
        memcpy(genome, member, optimizer->problem.dimensions * sizeof *genome);
    }
}

void evc_get_initial_point(const evc_optimizer *optimizer, float spread, float *point) {
    const evc_problem *problem = &optimizer->problem;
    if (problem->start) {
        memcpy(point, problem->start, problem->start_size);
        return;
    }
    evc_stream stream = evc_open_optimizer_stream(optimizer, EVC_STREAM_INITIAL, 0);
    evc_stream_normals(&stream, point, problem->dimensions);
    for (size_t i = 0; i < problem->dimensions; i++) {
        point[i] *= spread;
    }
}

typedef struct range_job {
    size_t count, range_length;
    void (*task)(void *, size_t, size_t);
    void *context;
} range_job;

static void run_range(void *context, size_t index) {
    const range_job *job = context;
    size_t first = index * job->range_length;
    job->task(job->context, first, evc_min_size(first + job->range_length, job->count));
}

void evc_run_parallel_ranges(const evc_optimizer *optimizer, size_t count, size_t grain,
                             size_t cost, void (*task)(void *context, size_t first, size_t end),
                             void *context) {
    size_t thread_count = (size_t)evc_pool_threads(optimizer->problem.pool);
    size_t task_count = evc_min_size(count * cost / MIN_TASK_COST, 4 * thread_count);
    if (thread_count == 1 || task_count < 2) {
        task(context, 0, count);
        return;
    }
    range_job job = {.count = count,
                     .range_length = evc_round_up((count + task_count - 1) / task_count, grain),
                     .task = task,
                     .context = context};
    evc_pool_run(optimizer->problem.pool, (count + job.range_length - 1) / job.range_length,
                 run_range, &job);
}
