/* The subset of jansson's interface that genome files use, for the WebAssembly build. The host's
 * JSON.parse is the parser, so the last of two equal keys is kept, and errors have no line.
 *
 * Values are not shared: a container owns its children, and json_decref frees a tree. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* data/web/runtime.js uses these values. */
typedef enum json_type {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_INTEGER,
    JSON_REAL,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL,
} json_type;

typedef long long json_int_t;

typedef struct json_t {
    json_type type;
    char *key; /* in its parent object */
    char *text;
    double number;
    struct json_t **items;
    size_t count, capacity;
} json_t;

typedef struct json_error_t {
    int line;
    char text[160];
} json_error_t;

#define JSON_REJECT_DUPLICATES 0
#define JSON_INDENT(width) (width)

#define json_object_foreach(object, key_variable, value_variable) \
    for (size_t member_index = 0; \
         json_get_member(object, member_index, &(key_variable), &(value_variable)); \
         member_index++)

static inline bool json_has_type(const json_t *json, json_type type) {
    return json && json->type == type;
}

#define json_is_object(json) json_has_type(json, JSON_OBJECT)
#define json_is_array(json) json_has_type(json, JSON_ARRAY)
#define json_is_string(json) json_has_type(json, JSON_STRING)
#define json_is_integer(json) json_has_type(json, JSON_INTEGER)
#define json_is_true(json) json_has_type(json, JSON_TRUE)
#define json_is_boolean(json) (json_is_true(json) || json_has_type(json, JSON_FALSE))
#define json_is_number(json) (json_is_integer(json) || json_has_type(json, JSON_REAL))

/* Not part of jansson. `text` may be null. */
json_t *json_create(json_type type, double number, const char *text);
bool json_get_member(const json_t *object, size_t index, const char **key, json_t **value);

#define json_object() json_create(JSON_OBJECT, 0, nullptr)
#define json_array() json_create(JSON_ARRAY, 0, nullptr)
#define json_integer(value) json_create(JSON_INTEGER, (double)(value), nullptr)
#define json_real(value) json_create(JSON_REAL, value, nullptr)
#define json_boolean(value) json_create((value) ? JSON_TRUE : JSON_FALSE, 0, nullptr)
json_t *json_string(const char *text);
[[gnu::format(printf, 1, 2)]] json_t *json_sprintf(const char *format, ...);
void json_decref(json_t *json);

double json_number_value(const json_t *json);
json_int_t json_integer_value(const json_t *json);
const char *json_string_value(const json_t *json);
size_t json_array_size(const json_t *array);
json_t *json_array_get(const json_t *array, size_t index);
json_t *json_object_get(const json_t *object, const char *key);

int json_array_append_new(json_t *array, json_t *value);
/* These three require keys that `object` does not have. */
int json_object_setn_new(json_t *object, const char *key, size_t length, json_t *value);
int json_object_set_new(json_t *object, const char *key, json_t *value);
int json_object_update_new(json_t *object, json_t *other);

json_t *json_loads(const char *text, size_t flags, json_error_t *error);
char *json_dumps(const json_t *json, size_t indent_width);

/* Supports the specifiers { } [ ] s s* i I f b o. */
json_t *json_pack(const char *format, ...);
/* Supports one object, whose keys are s or s? and whose values are s, b, F or o. */
int json_vunpack_ex(json_t *object, json_error_t *error, size_t flags, const char *format,
                    va_list targets);
