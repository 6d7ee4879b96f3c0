/* Conversion between settings and a JSON object of strings. */
#pragma once

#include <evocade/options.h>

#include <jansson.h>

evc_status evc_pairs_to_json(evc_pairs pairs, json_t **object);
/* Also accepts numbers and booleans as values. */
evc_status evc_settings_from_json(const json_t *object, evc_settings *settings);
