#include "experiments/plot/panels.h"
#include "base/array.h"
#include "experiments/formats/strings.h"

#include <string.h>

static constexpr int MAX_QUANTITIES = 6;

/* In the order of evc_panel_kind. */
static const evc_metric_name kind_names[] = {{"fitness"}, {"score"}, {"success"}, {"archive"}};

typedef EVC_ARRAY(evc_metric_name) name_array;

static size_t find_name(const name_array *names, evc_span name) {
    size_t index = 0;
    while (index < names->count && !evc_is_same_name(name, names->items[index].text)) {
        index++;
    }
    return index;
}

static evc_status add_names(name_array *names, const evc_metric_name *added, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (find_name(names, evc_make_span(added[i].text)) == names->count) {
            EVC_TRY(EVC_ARRAY_APPEND(names, added[i]));
        }
    }
    return EVC_OK;
}

static evc_status add_metric_names(name_array *names, evc_store *store, const evc_groups *groups) {
    for (size_t i = 0; i < groups->run_count; i++) {
        evc_metric_name *run_names;
        size_t count;
        EVC_TRY(evc_store_metric_names(store, groups->runs[i].id, &run_names, &count));
        const evc_status status = add_names(names, run_names, count);
        free(run_names);
        EVC_TRY(status);
    }
    return EVC_OK;
}

static evc_status fail_unknown_panel(const name_array *names, evc_span name) {
    const char **texts = calloc(names->count + 1, sizeof *texts);
    if (!texts) {
        return evc_out_of_memory();
    }
    for (size_t i = 0; i < names->count; i++) {
        texts[i] = names->items[i].text;
    }
    char buffer[EVC_VALUE_SIZE];
    const evc_status status =
        evc_fail_unknown("panel for these runs", evc_span_to_string(name, buffer), texts);
    free((void *)texts);
    return status;
}

static bool defines_success(const evc_groups *groups) {
    for (size_t i = 0; i < groups->run_count; i++) {
        if (!groups->runs[i].score_only) {
            return true;
        }
    }
    return false;
}

static evc_status parse_list(evc_plot_content *content, evc_store *store, const evc_groups *groups,
                             const char *list, name_array *names) {
    EVC_TRY(add_names(names, kind_names, EVC_COUNT_OF(kind_names)));
    for (const char *cursor = list; cursor;) {
        if (content->figure.panel_count == MAX_QUANTITIES) {
            return evc_fail(EVC_BAD_ARGUMENT, "a plot shows at most %d quantities", MAX_QUANTITIES);
        }
        const evc_span name = evc_trim_span(evc_read_list_item(&cursor, ","));
        if (find_name(names, name) == names->count) {
            EVC_TRY(add_metric_names(names, store, groups));
        }
        const size_t index = find_name(names, name);
        if (index == names->count) {
            return fail_unknown_panel(names, name);
        }
        if (index == EVC_PANEL_SUCCESS && !defines_success(groups)) {
            return evc_fail(EVC_BAD_ARGUMENT, "%s has a score, and no success to plot",
                            groups->runs->game);
        }
        content->quantities[content->figure.panel_count++] =
            (evc_panel_quantity){.kind = (evc_panel_kind)evc_min_size(index, EVC_PANEL_METRIC),
                                 .metric = names->items[index]};
    }
    return EVC_OK;
}

evc_status evc_parse_panels(evc_plot_content *content, evc_store *store, const evc_groups *groups,
                            const char *list) {
    name_array names = {};
    const evc_status status = parse_list(content, store, groups, list, &names);
    free(names.items);
    return status;
}

static bool has_game_panel(const evc_plot_content *content, const char *game) {
    for (int i = 0; i < content->figure.panel_count; i++) {
        if (strcmp(content->quantities[i].game, game) == 0) {
            return true;
        }
    }
    return false;
}

evc_status evc_split_panels_by_game(evc_plot_content *content, const evc_groups *groups) {
    evc_panel_quantity quantities[MAX_QUANTITIES];
    const int quantity_count = content->figure.panel_count;
    memcpy(quantities, content->quantities, sizeof quantities);
    content->figure.panel_count = 0;
    for (size_t group_index = 0; group_index < groups->count; group_index++) {
        const evc_run *run = groups->items[group_index].runs[0];
        if (has_game_panel(content, run->game)) {
            continue;
        }
        for (int i = 0; i < quantity_count; i++) {
            if (quantities[i].kind == EVC_PANEL_SUCCESS && run->score_only) {
                continue;
            }
            if (content->figure.panel_count == EVC_MAX_PANELS) {
                return evc_fail(
                    EVC_BAD_ARGUMENT,
                    "a plot has at most %d panels, one for each game and quantity; select fewer",
                    EVC_MAX_PANELS);
            }
            quantities[i].game = run->game;
            content->figure.panels[content->figure.panel_count].title = run->game;
            content->quantities[content->figure.panel_count++] = quantities[i];
        }
    }
    return EVC_OK;
}
