/* Definitions shared by the genome file's reader and writer. */
#pragma once

#include <evocade/genome_file.h>

#define EVC_GENOME_FORMAT_NAME "evocade-genome"

/* 16 hexadecimal digits and a NUL. */
constexpr size_t EVC_CHECKSUM_SIZE = 17;

/* Hashes the game, `options`, the network and the genome. */
void evc_format_player_checksum(const evc_player *player, evc_pairs options,
                                char digits[EVC_CHECKSUM_SIZE]);
