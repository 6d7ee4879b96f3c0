/* Umbrella header for training, the store and players. */
#ifndef EVOCADE_EXPERIMENTS_H
#define EVOCADE_EXPERIMENTS_H

#include <evocade/ini.h>
#include <evocade/leaderboard.h>
#include <evocade/output.h>
#include <evocade/player.h>
#include <evocade/score.h>
#include <evocade/store.h>
#include <evocade/table.h>
#include <evocade/train.h>

#endif
