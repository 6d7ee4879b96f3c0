#include "agents/network/settings_json.h"
#include "base/text.h"

evc_status evc_pairs_to_json(evc_pairs pairs, json_t **object) {
    *object = json_object();
    if (!*object) {
        return evc_out_of_memory();
    }
    for (; pairs && *pairs; pairs++) {
        evc_span key;
        const char *value;
        if (evc_split_pair(*pairs, &key, &value) &&
            json_object_setn_new(*object, key.start, key.length, json_string(value)) == 0) {
            continue;
        }
        json_decref(*object);
        *object = nullptr;
        return evc_fail(EVC_BAD_ARGUMENT, "'%.80s' is not KEY=VALUE in UTF-8", *pairs);
    }
    return EVC_OK;
}

evc_status evc_settings_from_json(const json_t *object, evc_settings *settings) {
    if (!json_is_object(object)) {
        return evc_fail(EVC_BAD_DATA, "settings must be a JSON object");
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        char number[EVC_VALUE_SIZE];
        const char *text = json_string_value(value);
        if (json_is_boolean(value)) {
            text = json_is_true(value) ? "true" : "false";
        }
        if (json_is_number(value)) {
            evc_format_number(json_number_value(value), false, number, sizeof number);
            text = number;
        }
        if (!text) {
            return evc_fail(EVC_BAD_DATA, "'%.80s' must be a text, number or boolean", key);
        }
        EVC_TRY(evc_settings_set(settings, key, text));
    }
    return EVC_OK;
}
