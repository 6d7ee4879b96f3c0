/* Converts between structs and rows, as evc_record describes them. */
#include "agents/network/settings_json.h"
#include "experiments/store/schema.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static_assert(sizeof(evc_run_state) == sizeof(int) && sizeof(evc_task_kind) == sizeof(int));

static const char *const *get_enum_names(evc_sql_type type) {
    return type == EVC_AS_STATE ? evc_run_state_names : evc_task_kind_names;
}

static evc_status read_json(const char *text, evc_settings *settings) {
    json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, nullptr);
    const evc_status status = evc_settings_from_json(object, settings);
    json_decref(object);
    return status;
}

static evc_status read_enum(const char *text, const char *const *names, void *field) {
    for (int index = 0; names[index]; index++) {
        if (strcmp(text, names[index]) == 0) {
            memcpy(field, &index, sizeof index);
            return EVC_OK;
        }
    }
    return evc_fail(EVC_BAD_DATA, "'%.80s' is not a valid value", text);
}

static evc_status read_blob(sqlite3_stmt *statement, int index, void *field) {
    evc_buffer copy = {};
    const void *bytes = sqlite3_column_blob(statement, index);
    if (bytes) {
        EVC_TRY(evc_buffer_append(&copy, bytes, (size_t)sqlite3_column_bytes(statement, index)));
    }
    const evc_sql_blob blob = {.bytes = copy.items, .size = copy.size};
    memcpy(field, &blob, sizeof blob);
    return EVC_OK;
}

static const char *get_column_text(sqlite3_stmt *statement, int index) {
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}

static evc_status read_field(sqlite3_stmt *statement, int index, evc_sql_type type, void *field) {
    const int stored_type = sqlite3_column_type(statement, index);
    if (type <= EVC_AS_REAL && (stored_type == SQLITE_TEXT || stored_type == SQLITE_BLOB)) {
        return evc_fail(EVC_BAD_DATA, "it is not a number");
    }
    switch (type) {
    case EVC_AS_INT64:
        *(int64_t *)field = sqlite3_column_int64(statement, index);
        break;
    case EVC_AS_INT32:
        *(int32_t *)field = sqlite3_column_int(statement, index);
        break;
    case EVC_AS_BOOL:
    case EVC_AS_SUCCESS:
        *(bool *)field = sqlite3_column_int64(statement, index);
        break;
    case EVC_AS_REAL:
        *(double *)field =
            stored_type == SQLITE_NULL ? NAN : sqlite3_column_double(statement, index);
        break;
    case EVC_AS_HEX:
        *(uint64_t *)field = strtoull(get_column_text(statement, index), nullptr, 16);
        break;
    case EVC_AS_STATE:
    case EVC_AS_TASK_KIND:
        return read_enum(get_column_text(statement, index), get_enum_names(type), field);
    case EVC_AS_TEXT:
        *(char **)field = strdup(get_column_text(statement, index));
        return *(char **)field ? EVC_OK : evc_out_of_memory();
    case EVC_AS_JSON:
        return read_json(get_column_text(statement, index), field);
    case EVC_AS_BLOB:
        return read_blob(statement, index, field);
    }
    return EVC_OK;
}

static evc_status bind_json(evc_query *query, int index, const evc_settings *settings) {
    json_t *object;
    EVC_TRY(evc_pairs_to_json(evc_settings_pairs(settings), &object));
    char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    if (!text) {
        return evc_out_of_memory();
    }
    return evc_sql_status(query->store, sqlite3_bind_text(query->statement, index, text, -1, free));
}

static evc_status bind_field(evc_query *query, int index, evc_sql_type type, const void *field) {
    sqlite3_stmt *statement = query->statement;
    int code = SQLITE_OK;
    switch (type) {
    case EVC_AS_INT64:
        code = sqlite3_bind_int64(statement, index, *(const int64_t *)field);
        break;
    case EVC_AS_INT32:
        code = sqlite3_bind_int(statement, index, *(const int32_t *)field);
        break;
    case EVC_AS_BOOL:
    case EVC_AS_SUCCESS:
        code = sqlite3_bind_int(statement, index, *(const bool *)field);
        break;
    case EVC_AS_REAL:
        code = sqlite3_bind_double(statement, index, *(const double *)field);
        break;
    case EVC_AS_HEX: {
        char digits[17];
        snprintf(digits, sizeof digits, "%016" PRIx64, *(const uint64_t *)field);
        code = sqlite3_bind_text(statement, index, digits, -1, SQLITE_TRANSIENT);
        break;
    }
    case EVC_AS_STATE:
    case EVC_AS_TASK_KIND: {
        int value;
        memcpy(&value, field, sizeof value);
        code = sqlite3_bind_text(statement, index, get_enum_names(type)[value], -1, SQLITE_STATIC);
        break;
    }
    case EVC_AS_TEXT:
        code = sqlite3_bind_text(statement, index, *(char *const *)field, -1, SQLITE_STATIC);
        break;
    case EVC_AS_JSON:
        return bind_json(query, index, field);
    case EVC_AS_BLOB: {
        evc_sql_blob blob;
        memcpy(&blob, field, sizeof blob);
        code = sqlite3_bind_blob64(statement, index, blob.bytes, blob.size, SQLITE_STATIC);
        break;
    }
    }
    return code == SQLITE_OK ? EVC_OK : evc_sql_status(query->store, code);
}

/* Binds parameters from `index` on, and returns the next index. An unbound parameter is NULL. */
static int bind_row(evc_query *query, int index, const evc_record *record, const char *row,
                    bool score_only) {
    for (const evc_sql_column *column = record->columns; column->name && !query->status; column++) {
        if (column->type != EVC_AS_SUCCESS || !score_only) {
            query->status = bind_field(query, index, column->type, row + column->offset);
        }
        index++;
    }
    return index;
}

/* Appends a comma-separated list of `format`, applied to each column's name. */
static void append_column_list(sqlite3_str *sql, const evc_record *record, const char *format) {
    for (const evc_sql_column *column = record->columns; column->name; column++) {
        if (column != record->columns) {
            sqlite3_str_appendall(sql, ",");
        }
        sqlite3_str_appendf(sql, format, column->name);
    }
}

/* Frees `sql`. */
static evc_query prepare_query(evc_store *store, sqlite3_str *sql) {
    char *text = sqlite3_str_finish(sql);
    if (!text) {
        return (evc_query){.store = store, .status = evc_out_of_memory()};
    }
    const evc_query query = evc_query_open(store, text, "");
    sqlite3_free(text);
    return query;
}

evc_query evc_select(evc_store *store, const evc_record *record, const char *clauses,
                     int64_t first_parameter, int64_t second_parameter) {
    sqlite3_str *sql = sqlite3_str_new(store->db);
    sqlite3_str_appendall(sql, "SELECT ");
    append_column_list(sql, record, "%s");
    sqlite3_str_appendall(sql, " FROM ");
    const evc_status status = evc_append_table_source(store, record, sql);
    if (status != EVC_OK) {
        sqlite3_free(sqlite3_str_finish(sql));
        return (evc_query){.store = store, .status = status};
    }
    sqlite3_str_appendf(sql, " %s", clauses);
    const evc_query query = prepare_query(store, sql);
    for (int i = 1; i <= sqlite3_bind_parameter_count(query.statement); i++) {
        sqlite3_bind_int64(query.statement, i, i == 1 ? first_parameter : second_parameter);
    }
    return query;
}

bool evc_select_next(evc_query *query, const evc_record *record, void *row) {
    if (!evc_query_next(query)) {
        return false;
    }
    for (int i = 0; record->columns[i].name; i++) {
        const evc_sql_column *column = &record->columns[i];
        const evc_status status =
            read_field(query->statement, i, column->type, (char *)row + column->offset);
        if (status == EVC_OK) {
            continue;
        }
        query->status =
            evc_fail(status == EVC_NO_MEMORY ? status : EVC_BAD_DATA, "%s is damaged in %s.%s: %s",
                     query->store->path, record->table, column->name, evc_error());
        evc_record_free(record, row);
        return false;
    }
    return true;
}

evc_status evc_select_all(evc_query query, const evc_record *record, void **result, size_t *count) {
    evc_buffer rows = {};
    *count = 0;
    while (query.status == EVC_OK) {
        query.status = evc_buffer_resize(&rows, (*count + 1) * record->size);
        if (query.status != EVC_OK) {
            break;
        }
        void *row = memset((char *)rows.items + *count * record->size, 0, record->size);
        if (!evc_select_next(&query, record, row)) {
            break;
        }
        ++*count;
    }
    if (evc_query_close(&query) != EVC_OK) {
        for (size_t i = 0; i < *count; i++) {
            evc_record_free(record, (char *)rows.items + i * record->size);
        }
        evc_buffer_free(&rows);
        *count = 0;
    }
    *result = rows.items;
    return query.status;
}

void evc_record_free(const evc_record *record, void *row) {
    for (const evc_sql_column *column = record->columns; column->name; column++) {
        void *field = (char *)row + column->offset;
        if (column->type == EVC_AS_JSON) {
            evc_settings_free(field);
        }
        if (column->type == EVC_AS_TEXT || column->type == EVC_AS_BLOB) {
            free(*(void **)field);
        }
    }
    memset(row, 0, record->size);
}

/* Fields that are not numbers count as equal. */
static bool are_numbers_equal(evc_sql_type type, const void *first, const void *second) {
    switch (type) {
    case EVC_AS_HEX:
    case EVC_AS_INT64:
        return *(const int64_t *)first == *(const int64_t *)second;
    case EVC_AS_INT32:
        return *(const int32_t *)first == *(const int32_t *)second;
    case EVC_AS_BOOL:
    case EVC_AS_SUCCESS:
        return *(const bool *)first == *(const bool *)second;
    case EVC_AS_REAL:
        return *(const double *)first == *(const double *)second ||
               (isnan(*(const double *)first) && isnan(*(const double *)second));
    default:
        return true;
    }
}

const char *evc_record_difference(const evc_record *record, const void *first_row,
                                  const void *second_row, const char *ignored_column) {
    for (const evc_sql_column *column = record->columns; column->name; column++) {
        if (!are_numbers_equal(column->type, (const char *)first_row + column->offset,
                               (const char *)second_row + column->offset) &&
            strcmp(column->name, ignored_column) != 0) {
            return column->name;
        }
    }
    return nullptr;
}

/* Inserts `batch_count` batches of `batch_size` rows, with one statement per batch. */
static evc_status insert_batches(evc_store *store, const evc_record *record, const evc_run *run,
                                 const char *rows, size_t batch_count, size_t batch_size) {
    if (!batch_count) {
        return EVC_OK;
    }
    sqlite3_str *sql = sqlite3_str_new(store->db);
    /* OR FAIL avoids a statement journal; a failure rolls back the whole transaction. */
    sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s(run,", record->table);
    append_column_list(sql, record, "%s");
    for (size_t i = 0; i < batch_size; i++) {
        sqlite3_str_appendall(sql, i ? "),(?1," : ") VALUES (?1,");
        append_column_list(sql, record, "?");
    }
    sqlite3_str_appendall(sql, ")");
    evc_query query = prepare_query(store, sql);
    sqlite3_bind_int64(query.statement, 1, run->id);
    for (size_t batch = 0; batch < batch_count && query.status == EVC_OK; batch++) {
        int parameter_index = 2;
        for (size_t i = 0; i < batch_size; i++) {
            parameter_index = bind_row(&query, parameter_index, record, rows, run->score_only);
            rows += record->size;
        }
        evc_query_run(&query);
    }
    return evc_query_close(&query);
}

/* Rows are batched because executing a statement costs more than inserting a row. */
evc_status evc_insert(evc_store *store, const evc_record *record, const evc_run *run,
                      const void *rows, size_t count) {
    constexpr size_t batch_size = 32;
    constexpr size_t min_batched_count = 16 * batch_size;
    if (!count) {
        return EVC_OK;
    }
    const size_t batch_count = count < min_batched_count ? 0 : count / batch_size;
    const size_t batched_count = batch_count * batch_size;
    EVC_TRY(insert_batches(store, record, run, rows, batch_count, batch_size));
    return insert_batches(store, record, run, (const char *)rows + batched_count * record->size,
                          count - batched_count, 1);
}

evc_status evc_put(evc_store *store, const evc_record *record, void *row, bool score_only) {
    int64_t *id = (int64_t *)((char *)row + record->columns->offset);
    sqlite3_str *sql = sqlite3_str_new(store->db);
    sqlite3_str_appendf(sql, "REPLACE INTO %s(", record->table);
    append_column_list(sql, record, "%s");
    sqlite3_str_appendall(sql, ") VALUES (");
    append_column_list(sql, record, "?");
    sqlite3_str_appendall(sql, ")");
    evc_query query = prepare_query(store, sql);
    bind_row(&query, 1, record, row, score_only);
    if (!*id) {
        sqlite3_bind_null(query.statement, 1);
    }
    evc_query_run(&query);
    if (query.status == EVC_OK) {
        *id = sqlite3_last_insert_rowid(store->db);
    }
    return evc_query_close(&query);
}
