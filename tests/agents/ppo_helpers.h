/* Random minibatches for checking PPO's gradient, for each kind of layer and policy. */
#pragma once

#include "agents/ppo/gradient.h"

typedef struct gradient_case {
    const char *name;
    evc_network network;
    bool is_sparse, shared_critic;
} gradient_case;

/* Ends with a null name. */
extern const gradient_case gradient_cases[];

/* Two shards, and a last tile that is partly filled. */
enum { PROBLEM_SAMPLE_COUNT = 150, PROBLEM_SHARD_SIZE = 128 };

typedef struct gradient_problem {
    evc_ppo_model model;
    float *parameters;
    float *observations; /* also for a sparse model */
    float *normalization;
    uint16_t *active_indices;
    uint32_t order[PROBLEM_SAMPLE_COUNT];
    evc_ppo_sample samples[PROBLEM_SAMPLE_COUNT];
    evc_ppo_dataset dataset;
    evc_ppo_minibatch minibatch;
    evc_ppo_gradient gradient;
} gradient_problem;

/* Returns a problem with random parameters and samples, some of which are clipped. */
gradient_problem *create_gradient_problem(const gradient_case *definition);
void destroy_gradient_problem(gradient_problem *problem);

/* Computes `problem->gradient`, and returns the loss. */
double compute_problem_loss(gradient_problem *problem);
