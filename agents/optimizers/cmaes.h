/* cmaes as a component of another method. */
#pragma once

#include "agents/optimizers/method.h"

/* Resets a cmaes optimiser's distribution to its initial shape, around `mean`, or around a new
 * initial point if that is null. It allocates no memory. */
void evc_restart_cmaes(evc_optimizer *optimizer, const float *mean);

extern const char *const evc_covariance_names[];

#define EVC_COVARIANCE_OPTION(owner) \
    EVC_ONE_OF(owner, covariance, "auto", evc_covariance_names, \
               "covariance form; auto is full up to 1,024 weights")
