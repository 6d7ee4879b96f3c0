#include "experiments/statistics/groups.h"
#include "experiments/formats/strings.h"
#include "experiments/statistics/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))

bool evc_run_has_ended(const evc_run *run) {
    return run->state == EVC_RUN_FINISHED || run->state == EVC_RUN_OUTSIDE;
}

bool evc_run_is_baseline(const evc_run *run) {
    return strcmp(run->algo, "random") == 0;
}

/* Within a label, ended runs sort first, and repeats are adjacent, the longest first. */
static int compare_labelled_runs(const void *left, const void *right) {
    const evc_labelled_run *first = left;
    const evc_labelled_run *second = right;
    int order = COMPARE(strcmp(first->label, "random") == 0, strcmp(second->label, "random") == 0);
    if (!order) {
        order = strverscmp(first->label, second->label);
    }
    if (!order) {
        order = COMPARE(evc_run_has_ended(second->run), evc_run_has_ended(first->run));
    }
    if (!order) {
        order = strcmp(first->task, second->task);
    }
    if (!order) {
        order = COMPARE(first->run->seed, second->run->seed);
    }
    if (!order) {
        order = COMPARE(first->run->identity, second->run->identity);
    }
    if (!order) {
        order = COMPARE(second->run->steps, first->run->steps);
    }
    if (!order) {
        order = COMPARE(first->run->digest, second->run->digest);
    }
    return order ? order : COMPARE(first->run->id, second->run->id);
}

/* Runs with equal identities differ only in where they stopped: one is a prefix of the other. */
static bool is_repeat(const evc_run *run, const evc_run *other) {
    return run->state == EVC_RUN_OUTSIDE ? run->id == other->id : run->identity == other->identity;
}

/* A task is identified by the index of its first run. */
static int get_task_index(const evc_labelled_run *labelled_runs, const evc_labelled_run *run) {
    int index = 0;
    while (strcmp(labelled_runs[index].task, run->task) != 0) {
        index++;
    }
    return index;
}

static bool has_list_item(const char *list, const char *item) {
    for (const char *cursor = list; cursor;) {
        const evc_span span = evc_read_list_item(&cursor, "|");
        if (span.length == strlen(item) && memcmp(span.start, item, span.length) == 0) {
            return true;
        }
    }
    return false;
}

static evc_status merge_differences(evc_settings *merged, const evc_settings *differences) {
    for (evc_pairs pair = evc_settings_pairs(differences); *pair; pair++) {
        char key[EVC_VALUE_SIZE];
        evc_span_to_string(evc_get_pair_key(*pair), key);
        const char *value = evc_get_pair_value(*pair);
        const char *list = evc_pairs_get(evc_settings_pairs(merged), key);
        if (list && has_list_item(list, value)) {
            continue;
        }
        char *extended = nullptr;
        EVC_TRY(evc_format_text(&extended, "%s%s%s", list ? list : "", list ? "|" : "", value));
        const evc_status status = evc_settings_set(merged, key, extended);
        free(extended);
        EVC_TRY(status);
    }
    return EVC_OK;
}

/* Members arrive sorted by task, and then by seed. */
static evc_status add_member(evc_group *group, const evc_labelled_run *member, int task_index) {
    const bool is_new_task = !group->count || group->tasks[group->count - 1] != task_index;
    if (is_new_task || group->runs[group->count - 1]->seed != member->run->seed) {
        group->sample_tasks[group->sample_count++] = task_index;
    }
    group->sample_indices[group->count] = group->sample_count - 1;
    group->tasks[group->count] = task_index;
    group->runs[group->count++] = member->run;
    if (is_new_task) {
        EVC_TRY(evc_format_text(&group->task, "%s%s%s", group->task ? group->task : "",
                                group->task ? "; " : "", member->task));
    }
    return merge_differences(&group->differences, &member->differences);
}

static evc_status add_group(evc_groups *groups, const evc_labelled_run *labelled_runs,
                            const evc_labelled_run *first, size_t count, bool may_use_run_name) {
    evc_group *group = &groups->items[groups->count++];
    group->runs = calloc(count, sizeof(const evc_run *));
    group->tasks = calloc(count, sizeof *group->tasks);
    group->sample_indices = calloc(count, sizeof *group->sample_indices);
    group->sample_tasks = calloc(count, sizeof *group->sample_tasks);
    if (!group->runs || !group->tasks || !group->sample_indices || !group->sample_tasks) {
        return evc_out_of_memory();
    }
    for (const evc_labelled_run *member = first; member < first + count; member++) {
        if (evc_run_has_ended(member->run) != evc_run_has_ended(first->run)) {
            groups->unfinished++;
        } else if (member > first && is_repeat(member->run, member[-1].run)) {
            groups->repeated++;
        } else {
            EVC_TRY(add_member(group, member, get_task_index(labelled_runs, member)));
        }
    }
    bool use_run_name = may_use_run_name && group->count == 1 && *first->run->name;
    EVC_TRY(evc_set_text(&group->method, first->method));
    return evc_set_text(&group->label, use_run_name ? first->run->name : first->label);
}

static evc_status partition_runs(evc_groups *groups, evc_labelled_run *labelled_runs,
                                 const char *group_by, bool include_unfinished) {
    size_t count = 0;
    for (const evc_run *run = groups->runs; run < groups->runs + groups->run_count; run++) {
        if (include_unfinished ? run->generations > 0
                               : evc_run_has_ended(run) && !isnan(run->test_score)) {
            labelled_runs[count++].run = run;
        } else {
            groups->unfinished++;
        }
    }
    if (!groups->run_count) {
        return evc_fail(EVC_NOT_FOUND, "there are no runs yet");
    }
    if (!count) {
        return evc_fail(EVC_NOT_FOUND, "no run has %s yet; use `evocade resume` to continue one",
                        include_unfinished ? "logged a generation" : "finished and been tested");
    }
    EVC_TRY(evc_label_runs(labelled_runs, count, group_by, &groups->setting));
    qsort(labelled_runs, count, sizeof *labelled_runs, compare_labelled_runs);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && strcmp(labelled_runs[end].label, labelled_runs[start].label) == 0) {
            end++;
        }
        EVC_TRY(add_group(groups, labelled_runs, labelled_runs + start, end - start, !group_by));
    }
    return EVC_OK;
}

evc_status evc_group_runs(evc_groups *groups, const char *group_by, bool include_unfinished) {
    evc_labelled_run *labelled_runs = calloc(groups->run_count + 1, sizeof *labelled_runs);
    groups->items = calloc(groups->run_count + 1, sizeof *groups->items);
    evc_status status = labelled_runs && groups->items
                            ? partition_runs(groups, labelled_runs, group_by, include_unfinished)
                            : evc_out_of_memory();
    for (size_t i = 0; labelled_runs && i < groups->run_count; i++) {
        free(labelled_runs[i].label);
        free(labelled_runs[i].task);
        free(labelled_runs[i].method);
        evc_settings_free(&labelled_runs[i].differences);
    }
    free(labelled_runs);
    return status;
}

void evc_average_samples(const evc_group *group, double *values) {
    for (size_t start = 0, end = 0; start < group->count; start = end) {
        double sum = 0;
        while (end < group->count && group->sample_indices[end] == group->sample_indices[start]) {
            sum += values[end++];
        }
        values[group->sample_indices[start]] = sum / (double)(end - start);
    }
}

bool evc_group_pools_tasks(const evc_group *group) {
    return group->tasks[0] != group->tasks[group->count - 1];
}

void evc_groups_free(evc_groups *groups) {
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].label);
        free(groups->items[i].runs);
        free(groups->items[i].tasks);
        free(groups->items[i].task);
        free(groups->items[i].method);
        free(groups->items[i].sample_indices);
        free(groups->items[i].sample_tasks);
        evc_settings_free(&groups->items[i].differences);
    }
    free(groups->items);
    free(groups->setting);
    evc_runs_free(groups->runs, groups->run_count);
    *groups = (evc_groups){};
}
