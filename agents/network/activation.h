/* The activation functions. */
#pragma once

#include <evocade/network.h>

EVC_INLINE void evc_activate(evc_activation activation, evc_floats values) {
    if (activation == EVC_RELU) { /* NOLINT(bugprone-branch-clone): it cannot see into the loops */
        EVC_EACH_LANE (i) {
            values[i] = evc_relu(values[i]);
        }
    } else if (activation == EVC_TANH) {
        EVC_EACH_LANE (i) {
            values[i] = evc_tanh(values[i]);
        }
    } else {
        EVC_EACH_LANE (i) {
            values[i] = evc_sigmoid(values[i]);
        }
    }
}
