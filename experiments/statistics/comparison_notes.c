/* The sentences that accompany a comparison in every format. */
#include "base/array.h"
#include "experiments/formats/strings.h"
#include "experiments/statistics/comparison.h"
#include "experiments/statistics/groups.h"

#include <math.h>
#include <string.h>

/* A larger ratio between the median steps of two groups of one task gets a note. */
static constexpr double MAX_BUDGET_RATIO = 1.25;

typedef struct note_list {
    EVC_ARRAY(char *) texts;
    evc_status status;
} note_list;

[[gnu::format(printf, 2, 3)]] static void add_note(note_list *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = evc_format_in_c_locale(format, arguments);
    va_end(arguments);
    const evc_status status = text ? EVC_ARRAY_APPEND(&notes->texts, text) : EVC_NO_MEMORY;
    if (status != EVC_OK) {
        free(text);
        notes->status = evc_out_of_memory();
    }
}

const char *evc_format_steps(double steps, char buffer[EVC_VALUE_SIZE]) {
    const locale_t previous_locale = evc_enter_c_locale();
    if (steps >= 1e5) {
        snprintf(buffer, EVC_VALUE_SIZE, "%.*f M", steps < 1e7 ? 2 : 1, steps / 1e6);
    } else {
        snprintf(buffer, EVC_VALUE_SIZE, "%.0f", steps);
    }
    evc_restore_locale(previous_locale);
    return buffer;
}

static void note_missing_intervals(note_list *notes, const evc_comparison *comparison) {
    bool lacks_interval = false;
    bool has_strata = comparison->suite_count;
    for (size_t i = 0; i < comparison->groups.count; i++) {
        lacks_interval |= comparison->results[i].rank && isnan(comparison->results[i].score.low);
        has_strata |= evc_group_pools_tasks(&comparison->groups.items[i]);
    }
    for (size_t i = 0; i < comparison->duel_count; i++) {
        lacks_interval |= isnan(comparison->duels[i].probability.value) != 0;
    }
    if (lacks_interval && has_strata) {
        add_note(notes,
                 "An interval or a probability needs %d runs with different seeds in a group or, "
                 "across tasks, %d of each task.",
                 EVC_MIN_INTERVAL_RUNS, EVC_MIN_INTERVAL_RUNS_PER_TASK);
    } else if (lacks_interval) {
        add_note(notes,
                 "An interval or a probability needs %d runs with different seeds in a group.",
                 EVC_MIN_INTERVAL_RUNS);
    }
}

static void note_unequal_budgets(note_list *notes, const evc_comparison *comparison) {
    const evc_group *groups = comparison->groups.items;
    for (size_t start = 0, end = 0; start < comparison->groups.count; start = end) {
        double min_steps = INFINITY;
        double max_steps = 0;
        for (; end < comparison->groups.count && !strcmp(groups[end].task, groups[start].task);
             end++) {
            if (comparison->results[end].rank) {
                min_steps = fmin(min_steps, comparison->results[end].steps);
                max_steps = fmax(max_steps, comparison->results[end].steps);
            }
        }
        char min_text[EVC_VALUE_SIZE];
        char max_text[EVC_VALUE_SIZE];
        if (max_steps > MAX_BUDGET_RATIO * min_steps) {
            add_note(notes, "Budgets on %s differ, from %s to %s training steps%s.",
                     groups[start].task, evc_format_steps(min_steps, min_text),
                     evc_format_steps(max_steps, max_text),
                     comparison->at_steps ? "" : "; --at-steps compares at equal steps");
        }
    }
}

static void note_groups(note_list *notes, const evc_comparison *comparison) {
    const evc_groups *groups = &comparison->groups;
    const char *pooled_task = "";
    for (size_t i = 0; i < groups->count; i++) {
        const evc_group *group = &groups->items[i];
        if (evc_group_pools_tasks(group) && strcmp(group->task, pooled_task) != 0) {
            pooled_task = group->task;
            add_note(notes, "Scores are pooled without normalisation across these tasks: %s.",
                     pooled_task);
        }
        if (group->sample_count < group->count) {
            add_note(notes,
                     "%s: runs with the same seed are averaged, which leaves %zu of %zu samples.",
                     group->label, group->sample_count, group->count);
        }
        if (comparison->at_steps && !comparison->results[i].rank) {
            add_note(
                notes,
                "%s has no score: a run ended before those steps, or had no validation by then.",
                group->label);
        }
    }
    if (strcmp(groups->items[0].task, groups->items[groups->count - 1].task) != 0) {
        add_note(notes, "Groups are ranked and compared within each task: a game and its options.");
    }
    if (groups->unfinished) {
        add_note(notes, "Left out as unfinished or untested: %zu.", groups->unfinished);
    }
    if (groups->repeated) {
        add_note(notes, "Left out as repeats of another run's seed and settings: %zu.",
                 groups->repeated);
    }
}

static void note_suites(note_list *notes, const evc_comparison *comparison) {
    bool has_aggregate = false;
    bool lacks_aggregate = false;
    for (size_t i = 0; i < comparison->suite_count; i++) {
        const evc_suite_result *result = &comparison->suites[i];
        has_aggregate |= result->rows[0].rank != 0;
        lacks_aggregate |= !result->rows[result->row_count - 1].rank;
    }
    if (has_aggregate) {
        add_note(notes, "The aggregate is the interquartile mean of (score - random play) / "
                        "(reference - random play), over all games and seeds.");
    }
    if (lacks_aggregate) {
        add_note(notes, "An aggregate needs every game of the suite, with the suite's own options "
                        "and equally many seeds.");
    }
}

static void note_publications(note_list *notes, const evc_comparison *comparison) {
    const evc_publication *previous = nullptr;
    for (size_t i = 0; i < comparison->published_count; i++) {
        const evc_publication *publication = comparison->published[i]->publication;
        if (publication != previous) {
            add_note(notes, "%s: %s%s.", publication->name, publication->source,
                     publication->is_read_from_plot ? "; approximate values, read from a plot"
                                                    : "");
        }
        previous = publication;
    }
    if (!previous) {
        add_note(notes, "No published result has the same game and options as these runs.");
    }
}

evc_status evc_annotate_comparison(evc_comparison *comparison, bool include_published) {
    note_list notes = {};
    note_missing_intervals(&notes, comparison);
    note_unequal_budgets(&notes, comparison);
    note_groups(&notes, comparison);
    note_suites(&notes, comparison);
    if (include_published) {
        note_publications(&notes, comparison);
    }
    comparison->notes = notes.texts.items;
    comparison->note_count = notes.texts.count;
    EVC_TRY(notes.status);
    const char *setting = comparison->groups.setting;
    char steps[EVC_VALUE_SIZE];
    if (comparison->at_steps) {
        return evc_format_text(
            &comparison->caption,
            "%s: interquartile means on validation levels, within %s training steps", setting,
            evc_format_steps((double)comparison->at_steps, steps));
    }
    return evc_format_text(&comparison->caption, "%s: interquartile means on test levels", setting);
}
