/* A borrowed genome: layered weights or a graph, laid out as in <evocade/network.h>. */
#pragma once

#include <stddef.h>

typedef struct evc_genome_view {
    const void *data;
    size_t size; /* in bytes */
} evc_genome_view;
