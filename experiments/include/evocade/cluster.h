/* Trains one run on the ranks that `mpirun` started. Each evaluates a part of every generation's
 * episodes, and the results are bit-identical to those of one process.
 *
 *     evc_cluster_open(&cluster);
 *     hooks.team = evc_cluster_team(cluster);
 *     status = evc_cluster_leads(cluster) ? evc_train(store, &request, &hooks, &summary)
 *                                         : evc_follow(game, &hooks);
 *     evc_cluster_close(cluster, status);
 *
 * MPI is called through the module libevocade-mpi.so, which only evc_cluster_open loads. */
#ifndef EVOCADE_CLUSTER_H
#define EVOCADE_CLUSTER_H

#include <evocade/train.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct evc_cluster evc_cluster;

/* Initialises MPI. Call it once per process, on the training thread. The module is searched for in
 * the executable's directory, and in its installation directory. */
evc_status evc_cluster_open(evc_cluster **cluster);
/* Finalises MPI if `status` is EVC_OK. Otherwise it does not wait for the other ranks: the caller
 * should exit, and the launcher then terminates them. `cluster` may be NULL. */
void evc_cluster_close(evc_cluster *cluster, evc_status status);

/* Returns true on rank 0 only. */
bool evc_cluster_leads(const evc_cluster *cluster);
/* Returns the number of ranks, including this one, whose CPU affinity overlaps this rank's. */
int evc_cluster_crowd(const evc_cluster *cluster);
const evc_team *evc_cluster_team(const evc_cluster *cluster);

#ifdef __cplusplus
}
#endif
#endif
