/* The covariance matrix of CMA-ES, full or diagonal: sampling and updates.
 *
 * A sample is `deviations` times a unit-variance sample. That is standard normal noise in the
 * diagonal form, and noise times the Cholesky factor of the correlation matrix in the full form
 * (Krause, Arbones and Igel, 2016). The matrix changes slowly, so it is factorised once per epoch
 * of several generations. An epoch's sampling is then one matrix product, and so is its update. */
#pragma once

#include "agents/optimizers/noise.h"

typedef struct evc_covariance {
    evc_optimizer *optimizer; /* provides the dimensions and member count */
    bool diagonal;
    double *variances; /* the diagonal, or the upper triangle packed row by row */
    double *deviations;
    float *squared_norms; /* of each sample's noise, for the epoch */

    evc_noise noise; /* of the diagonal form */
    float *sums;

    size_t epoch_length; /* in generations */
    uint32_t age;        /* generations since the epoch began */
    bool sampled;        /* the epoch's samples are computed */
    double *factor;
    double *normals;       /* the epoch's noise */
    double *rows;          /* the epoch's unit samples, then each generation's evolution path */
    double *weights;       /* of each row in the pending update */
    double decay;          /* of the old matrix in the pending update */
    double *terms, *units; /* of evc_outer_products */
} evc_covariance;

/* One generation's update: C = decay * C + path_rate * path path' + sum of rate * y y'. */
typedef struct evc_covariance_update {
    double decay, path_rate;
    const double *path;
    const float *rates; /* by member */
} evc_covariance_update;

/* Allocates for the optimiser's member count. `learning_rate` is c_1 + c_mu. */
evc_status evc_covariance_allocate(evc_covariance *covariance, double learning_rate);
/* Resets the matrix to the identity. */
void evc_covariance_reset(evc_covariance *covariance);

void evc_covariance_sample(evc_covariance *covariance);
/* Writes mean + sigma * the member's sample. */
void evc_covariance_write_genome(const evc_covariance *covariance, size_t member,
                                 const double *mean, double sigma, float *genome);
/* Returns coordinate `index` of the member's unit-variance sample. */
double evc_covariance_get_unit_sample(const evc_covariance *covariance, size_t member,
                                      size_t index);
/* Returns the squared norm of the standard normal noise of a member's sample. */
double evc_covariance_get_squared_norm(const evc_covariance *covariance, size_t member);
/* Writes the weighted sum of the members' samples to `step`, and that of their noise to
 * `noise_sum`. */
void evc_covariance_recombine(evc_covariance *covariance, const float *weights, double *step,
                              double *noise_sum);

/* Returns false if the updated matrix is ill-conditioned. */
bool evc_covariance_apply_update(evc_covariance *covariance, const evc_covariance_update *update);
void evc_covariance_serialize(evc_covariance *covariance, evc_serializer *serializer);
