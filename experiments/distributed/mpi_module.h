/* The interface of libevocade-mpi.so: the MPI operations that training needs, without MPI's types.
 */
#pragma once

/* Each function returns whether it succeeded. */
typedef struct evc_mpi_calls {
    bool (*initialize)(int *rank, int *rank_count);
    bool (*broadcast)(void *bytes, int size);
    /* In place: `blocks` has `size` bytes per rank, and each rank has filled its own block. */
    bool (*all_gather)(void *blocks, int size);
    bool (*finalize)(void);
} evc_mpi_calls;

extern const evc_mpi_calls evc_mpi_1;
