/* A policy evaluates the networks of one block, one per lane. The implementations vectorise
 * along different axes and give the same bits. */
#pragma once

#include "agents/network/activation.h"
#include "agents/network/layers.h"
#include "base/cpu.h"

/* First member of each implementation's struct. A policy is one allocation, released by free. */
typedef struct evc_policy {
    const struct evc_policy_kind *kind;
    evc_network network;
    /* A slot stores one genome. With shares_slots, any lane may use any slot. Otherwise lane i uses
     * slot i. */
    int slot_count;
    bool shares_slots;
    uint32_t slot_lanes[EVC_LANES]; /* for each slot, a mask of the lanes that use it */
    evc_floats *outputs;
} evc_policy;

typedef struct evc_policy_kind {
    /* `capacity` is the max genome size in bytes. `slot_count` applies if slots are shared. */
    evc_policy *(*allocate)(const evc_network *network, size_t capacity, int slot_count);
    /* Optional: `capacity` bytes in which a slot's genome may be generated, to save a copy. */
    void *(*get_slot_buffer)(evc_policy *policy, int slot);
    void (*load_genome)(evc_policy *policy, int slot, const void *genome);
    /* Clears a lane's recurrent state. */
    void (*reset_state)(evc_policy *policy, int lane);
    /* Copies recurrent state from a lane of `source` that has the same genome. Null for
     * implementations that share slots. */
    void (*copy_state)(evc_policy *policy, int lane, const evc_policy *source, int source_lane);
    /* Computes `outputs`, at least in the lanes that use a slot. */
    void (*run_forward)(evc_policy *policy, evc_floats *inputs);
    /* Optional: run_forward on a boolean grid, packed as in <evocade/grid.h>. The
     * neuron-parallel policy supports it for convolutional networks. */
    void (*run_forward_sparse)(evc_policy *policy, evc_words *cells);
    /* Writes lane 0's first `count` hidden activations. Null unless evc_agent uses this policy. */
    void (*get_activations)(const evc_policy *policy, int count, float *values);
} evc_policy_kind;

/* Small layered networks: vectorised across lanes, each with its own weights. */
EVC_DECLARE_VARIANTS(const evc_policy_kind, evc_lane_parallel_policy);
/* Large and convolutional layered networks: vectorised across neurons, with weights shared between
 * lanes. */
EVC_DECLARE_VARIANTS(const evc_policy_kind, evc_neuron_parallel_policy);
/* Layered networks on a boolean grid: vectorised across neurons. It has only run_forward_sparse. */
EVC_DECLARE_VARIANTS(const evc_policy_kind, evc_sparse_policy);
/* Graphs: vectorised across lanes, over the union of their links. */
EVC_DECLARE_VARIANTS(const evc_policy_kind, evc_graph_policy);

/* Converts outputs to actions: `controls` if the network is continuous, otherwise `choices`. */
EVC_INLINE void evc_policy_select_actions(const evc_policy *policy, evc_ints choices,
                                          evc_floats *controls) {
    evc_floats *outputs = policy->outputs;
    if (policy->network.continuous) {
        for (int i = 0; i < policy->network.outputs; i++) {
            EVC_EACH_LANE (lane) {
                controls[i][lane] = evc_tanh(outputs[i][lane]);
            }
        }
    } else if (policy->network.outputs == 2) {
        EVC_EACH_LANE (lane) {
            choices[lane] = outputs[1][lane] > outputs[0][lane];
        }
    } else {
        evc_floats best;
        EVC_EACH_LANE (lane) {
            best[lane] = outputs[0][lane];
            choices[lane] = 0;
        }
        for (int i = 1, count = policy->network.outputs; i < count; i++) {
            EVC_EACH_LANE (lane) {
                int32_t is_greater = -(outputs[i][lane] > best[lane]);
                choices[lane] = (i & is_greater) | (choices[lane] & ~is_greater);
                best[lane] = evc_max(outputs[i][lane], best[lane]);
            }
        }
    }
}
