#pragma once

#include "agents/network/genome.h"

#include <evocade/network.h>

/* Returns the agent's copy of its genome. */
evc_genome_view evc_agent_get_genome(const evc_agent *agent);
