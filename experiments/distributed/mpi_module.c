#include "experiments/distributed/mpi_module.h"

#include <mpi.h>
#include <stddef.h>

static bool initialize(int *rank, int *rank_count) {
    int provided_thread_level;
    return MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided_thread_level) ==
               MPI_SUCCESS &&
           MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN) == MPI_SUCCESS &&
           MPI_Comm_rank(MPI_COMM_WORLD, rank) == MPI_SUCCESS &&
           MPI_Comm_size(MPI_COMM_WORLD, rank_count) == MPI_SUCCESS;
}

static bool broadcast(void *bytes, int size) {
    return MPI_Bcast(bytes, size, MPI_BYTE, 0, MPI_COMM_WORLD) == MPI_SUCCESS;
}

static bool all_gather(void *blocks, int size) {
    return MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, blocks, size, MPI_BYTE, MPI_COMM_WORLD) ==
           MPI_SUCCESS;
}

static bool finalize(void) {
    return MPI_Finalize() == MPI_SUCCESS;
}

const evc_mpi_calls evc_mpi_1 = {.initialize = initialize,
                                 .broadcast = broadcast,
                                 .all_gather = all_gather,
                                 .finalize = finalize};
