#include "agents/rollout/backend.h"
#include "base/array.h"
#include "experiments/distributed/mpi_module.h"

#include <evocade/cluster.h>

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct evc_cluster {
    evc_team team;
    const evc_mpi_calls *mpi;
    size_t rank, rank_count;
    int colocated_rank_count;
};

/* One rank's contribution to the all-gather. Its observation sums follow at `sums_offset`. */
typedef struct rank_result {
    evc_status status;
    evc_episode episodes[];
} rank_result;

/* A request is partitioned round-robin, since adjacent members often take equally long. The items
 * are members, or seeds if there are more of those. */
typedef struct partition {
    const evc_cluster *cluster;
    const evc_trial *trial;
    bool by_member;
    size_t item_count, block_size;
    size_t sums_offset, sums_per_episode;
} partition;

static evc_status fail_communication(void) {
    return evc_fail(EVC_SYSTEM, "MPI communication with another rank failed");
}

static size_t count_rank_items(const partition *layout, size_t rank) {
    return (layout->item_count + layout->cluster->rank_count - 1 - rank) /
           layout->cluster->rank_count;
}

/* Returns how many of a rank's members write observation sums. */
static size_t count_summed_members(const partition *layout, size_t rank) {
    const size_t count = layout->trial->summed_members;
    const size_t rank_count = layout->cluster->rank_count;
    return layout->by_member ? (count + rank_count - 1 - rank) / rank_count : count;
}

static const void *get_local_member(const void *source, size_t index, void *buffer) {
    const partition *layout = source;
    const evc_members *members = &layout->trial->members;
    return members->get(members->source,
                        index * layout->cluster->rank_count + layout->cluster->rank, buffer);
}

static evc_status evaluate_local_items(const partition *layout, evc_evaluator *evaluator,
                                       evc_episode *episodes, double *sums) {
    const size_t size = count_rank_items(layout, layout->cluster->rank);
    evc_trial local_request = *layout->trial;
    local_request.summed_members = count_summed_members(layout, layout->cluster->rank);
    local_request.observation_sums = sums;
    if (!size) {
        return EVC_OK;
    }
    if (layout->by_member) {
        local_request.members = (evc_members){.count = size,
                                              .capacity = local_request.members.capacity,
                                              .get = get_local_member,
                                              .source = layout};
        return evc_evaluate(evaluator, &local_request, episodes);
    }
    uint64_t *seeds = malloc(size * sizeof *seeds);
    if (!seeds) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < size; i++) {
        seeds[i] = layout->trial->seeds[i * layout->cluster->rank_count + layout->cluster->rank];
    }
    local_request.seeds = seeds;
    local_request.seed_count = size;
    evc_status status = evc_evaluate(evaluator, &local_request, episodes);
    free(seeds);
    return status;
}

/* Copies each episode to its index. Nothing is summed, so the rank count cannot affect rounding. */
static evc_status merge_results(const partition *layout, const char *blocks,
                                evc_episode *episodes) {
    const size_t rank_count = layout->cluster->rank_count;
    const size_t seed_count = layout->trial->seed_count;
    for (size_t rank = 0; rank < rank_count; rank++) {
        const rank_result *sent = (const rank_result *)(blocks + rank * layout->block_size);
        if (sent->status != EVC_OK) {
            return rank == layout->cluster->rank ? sent->status
                                                 : evc_fail(sent->status, "rank %zu stopped", rank);
        }
        const evc_episode *next = sent->episodes;
        const char *next_sums = (const char *)sent + layout->sums_offset;
        const size_t sums_size = layout->sums_per_episode * sizeof(double);
        for (size_t member = layout->by_member ? rank : 0; member < layout->trial->members.count;
             member += layout->by_member ? rank_count : 1) {
            for (size_t seed_index = layout->by_member ? 0 : rank; seed_index < seed_count;
                 seed_index += layout->by_member ? 1 : rank_count) {
                episodes[member * seed_count + seed_index] = *next++;
                if (member < layout->trial->summed_members) {
                    memcpy((char *)layout->trial->observation_sums +
                               (member * seed_count + seed_index) * sums_size,
                           next_sums, sums_size);
                    next_sums += sums_size;
                }
            }
        }
    }
    return EVC_OK;
}

static evc_status evaluate_distributed(void *context, evc_evaluator *evaluator,
                                       const evc_trial *trial, evc_episode *episodes) {
    const evc_cluster *cluster = context;
    partition layout = {
        .cluster = cluster, .trial = trial, .by_member = trial->members.count >= trial->seed_count};
    layout.item_count = layout.by_member ? trial->members.count : trial->seed_count;
    size_t episodes_per_item = layout.by_member ? trial->seed_count : trial->members.count;
    layout.sums_offset = sizeof(rank_result) +
                         count_rank_items(&layout, 0) * episodes_per_item * sizeof(evc_episode);
    layout.sums_per_episode = 2 * (size_t)evaluator->network.inputs;
    size_t summed_episodes = count_summed_members(&layout, 0) *
                             (layout.by_member ? episodes_per_item : count_rank_items(&layout, 0));
    layout.block_size =
        layout.sums_offset + summed_episodes * layout.sums_per_episode * sizeof(double);
    if (layout.block_size > INT_MAX) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a rank's results have %zu bytes, and MPI's limit is %d; use more ranks",
                        layout.block_size, INT_MAX);
    }
    char *blocks = calloc(cluster->rank_count, layout.block_size);
    if (!blocks) {
        return evc_out_of_memory();
    }
    rank_result *local = (rank_result *)(blocks + cluster->rank * layout.block_size);
    local->status = evaluate_local_items(&layout, evaluator, local->episodes,
                                         (double *)((char *)local + layout.sums_offset));
    evc_status status = cluster->mpi->all_gather(blocks, (int)layout.block_size)
                            ? merge_results(&layout, blocks, episodes)
                            : fail_communication();
    free(blocks);
    return status;
}

static evc_status broadcast_bytes(void *context, void *bytes, size_t size) {
    const evc_cluster *cluster = context;
    for (size_t sent = 0; sent < size; sent += INT_MAX) {
        if (!cluster->mpi->broadcast((char *)bytes + sent,
                                     size - sent < INT_MAX ? (int)(size - sent) : INT_MAX)) {
            return fail_communication();
        }
    }
    return EVC_OK;
}

/* The module stays loaded, and is global because MPI's own plug-ins need its symbols. */
static evc_status load_module(const evc_mpi_calls **mpi) {
    static const char *const directories[] = {".", EVC_MODULE_FOLDER};
    char executable_path[PATH_MAX] = "";
    char path[2 * PATH_MAX];
    const char *executable_directory = readlink("/proc/self/exe", executable_path, PATH_MAX - 1) > 0
                                           ? dirname(executable_path)
                                           : nullptr;
    for (size_t i = 0; executable_directory && i < EVC_COUNT_OF(directories); i++) {
        snprintf(path, sizeof path, "%s/%s/libevocade-mpi.so", executable_directory,
                 directories[i]);
        if (access(path, F_OK) != 0) {
            continue;
        }
        /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the program's own directory */
        void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
        *mpi = module ? dlsym(module, "evc_mpi_1") : nullptr;
        return *mpi ? EVC_OK : evc_fail(EVC_SYSTEM, "cannot load MPI: %s", dlerror());
    }
    return evc_fail(EVC_SYSTEM, "this build has no MPI; install it (libopenmpi-dev on Debian and "
                                "Ubuntu), and build again with CMake");
}

/* A rank's host and CPU affinity. */
typedef struct rank_affinity {
    char host[HOST_NAME_MAX + 1];
    cpu_set_t cores;
} rank_affinity;

static evc_status count_colocated_ranks(evc_cluster *cluster) {
    rank_affinity *affinities = calloc(cluster->rank_count, sizeof *affinities);
    if (!affinities) {
        return evc_out_of_memory();
    }
    rank_affinity *local = &affinities[cluster->rank];
    gethostname(local->host, HOST_NAME_MAX);
    sched_getaffinity(0, sizeof local->cores, &local->cores);
    bool gathered = cluster->mpi->all_gather(affinities, sizeof *affinities);
    for (rank_affinity *other = affinities; other < affinities + cluster->rank_count; other++) {
        CPU_AND(&other->cores, &other->cores, &local->cores);
        cluster->colocated_rank_count +=
            other == local || (!strcmp(other->host, local->host) && CPU_COUNT(&other->cores));
    }
    free(affinities);
    return gathered ? EVC_OK : fail_communication();
}

evc_status evc_cluster_open(evc_cluster **cluster) {
    const evc_mpi_calls *mpi = nullptr;
    int rank;
    int rank_count;
    *cluster = nullptr;
    EVC_TRY(load_module(&mpi));
    if (!mpi || !mpi->initialize(&rank, &rank_count)) {
        return evc_fail(EVC_SYSTEM, "MPI_Init_thread failed");
    }
    evc_cluster *new_cluster = malloc(sizeof *new_cluster);
    if (!new_cluster) {
        return evc_out_of_memory();
    }
    *new_cluster = (evc_cluster){.team = {.evaluate = evaluate_distributed,
                                          .broadcast = broadcast_bytes,
                                          .context = new_cluster},
                                 .mpi = mpi,
                                 .rank = (size_t)rank,
                                 .rank_count = (size_t)rank_count};
    evc_status status = count_colocated_ranks(new_cluster);
    if (status == EVC_OK) {
        *cluster = new_cluster;
    } else {
        free(new_cluster);
    }
    return status;
}

void evc_cluster_close(evc_cluster *cluster, evc_status status) {
    if (cluster && status == EVC_OK) {
        cluster->mpi->finalize();
    }
    free(cluster);
}

bool evc_cluster_leads(const evc_cluster *cluster) {
    return cluster->rank == 0;
}

int evc_cluster_crowd(const evc_cluster *cluster) {
    return cluster->colocated_rank_count;
}

const evc_team *evc_cluster_team(const evc_cluster *cluster) {
    return &cluster->team;
}
