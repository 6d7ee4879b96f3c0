/* PPO as a learner. An iteration is a generation with one member, the actor. */
#pragma once

#include "experiments/training/learner.h"

extern const evc_learner_type evc_ppo_learner;
