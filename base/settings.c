#include "base/text.h"

#include <evocade/options.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exceeds the size of any option table, and bounds the work that a corrupt file can cause. */
enum { MAX_SETTINGS = 1024 };

static const char *get_value_if_key_matches(const char *pair, const char *name) {
    evc_span key;
    const char *value;
    return evc_split_pair(pair, &key, &value) && evc_is_same_name(key, name) ? value : nullptr;
}

const char *evc_pairs_get(evc_pairs pairs, const char *key) {
    const char *last_value = nullptr;
    for (; pairs && *pairs; pairs++) {
        const char *value = get_value_if_key_matches(*pairs, key);
        if (value) {
            last_value = value;
        }
    }
    return last_value;
}

evc_status evc_settings_set(evc_settings *settings, const char *key, const char *value) {
    size_t index = 0;
    while (index < settings->count && !get_value_if_key_matches(settings->items[index], key)) {
        index++;
    }
    if (index == MAX_SETTINGS) {
        return evc_fail(EVC_BAD_ARGUMENT, "cannot set '%.80s': more than %d settings", key,
                        MAX_SETTINGS);
    }
    char **items = realloc(settings->items, (settings->count + 2) * sizeof *items);
    if (!items) {
        return evc_out_of_memory();
    }
    settings->items = items;
    items[settings->count] = nullptr;
    items[settings->count + 1] = nullptr;
    char *pair;
    if (asprintf(&pair, "%s=%s", key, value) < 0) {
        return evc_out_of_memory();
    }
    free(items[index]);
    items[index] = pair;
    if (index == settings->count) {
        settings->count++;
    }
    return EVC_OK;
}

evc_status evc_settings_add(evc_settings *settings, evc_pairs pairs) {
    for (; pairs && *pairs; pairs++) {
        evc_span span;
        const char *value;
        if (!evc_split_pair(*pairs, &span, &value)) {
            return evc_fail(EVC_BAD_ARGUMENT, "'%.80s' is not KEY=VALUE", *pairs);
        }
        char *key = strndup(span.start, span.length);
        evc_status status = key ? evc_settings_set(settings, key, value) : evc_out_of_memory();
        free(key);
        EVC_TRY(status);
    }
    return EVC_OK;
}

evc_status evc_settings_record(evc_settings *settings, const evc_option *table,
                               const void *target) {
    for (; table && table->name; table++) {
        char buffer[EVC_VALUE_SIZE];
        const char *value = evc_option_format(table, target, buffer);
        if (value) {
            EVC_TRY(evc_settings_set(settings, table->name, value));
        }
    }
    return EVC_OK;
}

evc_pairs evc_settings_pairs(const evc_settings *settings) {
    static const char *const empty[] = {nullptr};
    return settings->items ? (evc_pairs)settings->items : empty;
}

void evc_settings_free(evc_settings *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->items[i]);
    }
    free(settings->items);
    *settings = (evc_settings){};
}
