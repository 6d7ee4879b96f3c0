/* Changing a number here changes every aggregate that users have published. */
#include "base/array.h"
#include "base/text.h"

#include <evocade/suite.h>

static const char *const default_options[] = {nullptr};
static const char *const hard_options[] = {"difficulty=hard", "observation=raw", nullptr};

static const evc_suite suites[] = {
    {.name = "minatar",
     .options = default_options,
     .games = {{.name = "minatar-breakout", .random_score = 0.4, .reference_score = 50},
               {.name = "minatar-asterix", .random_score = 0.49, .reference_score = 22},
               {.name = "minatar-freeway", .random_score = 0.39, .reference_score = 63},
               {.name = "minatar-space-invaders", .random_score = 4.06, .reference_score = 145},
               {.name = "minatar-seaquest", .random_score = 0.1, .reference_score = 54}}},
    {.name = "classic",
     .options = default_options,
     .games = {{.name = "cartpole", .random_score = 22.3, .reference_score = 500},
               {.name = "acrobot", .random_score = -499.1, .reference_score = -73.5},
               {.name = "pendulum", .random_score = -1230, .reference_score = -172.2},
               {.name = "mountain-car", .random_score = -200, .reference_score = -110.4},
               {.name = "mountain-car-continuous",
                .random_score = -33.1,
                .reference_score = 88.3}}},
    {.name = "arcade-hard",
     .options = hard_options,
     .games = {{.name = "flappy", .random_score = 0, .reference_score = 166},
               {.name = "flutter", .random_score = 0, .reference_score = 165},
               {.name = "runner", .random_score = 22.5, .reference_score = 2014},
               {.name = "platformer", .random_score = 0.47, .reference_score = 31},
               {.name = "cannon", .random_score = 2.23, .reference_score = 7}}},
};

const evc_suite *evc_suite_at(int index) {
    return (size_t)index < EVC_COUNT_OF(suites) ? &suites[index] : nullptr;
}

const evc_suite *evc_suite_find(const char *name) {
    for (size_t i = 0; i < EVC_COUNT_OF(suites); i++) {
        if (evc_is_same_name(evc_trim_span(evc_make_span(name)), suites[i].name)) {
            return &suites[i];
        }
    }
    return nullptr;
}
