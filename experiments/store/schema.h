/* The tables of each format, and the migration from format 1. Private to the store. */
#pragma once

#include "experiments/store/sql.h"

/* Creates the tables, unless the file has some. Requires a write transaction. */
evc_status evc_create_schema(evc_store *store);
/* Checks the header and the tables. Returns EVC_NOT_FOUND for an empty file. */
evc_status evc_check_schema(evc_store *store);
/* Migrates a format 1 file, and refuses any other but the current format. Requires a write
 * transaction. */
evc_status evc_migrate_schema(evc_store *store);
/* Appends to `sql` a table expression that has the current format's columns of the record. */
evc_status evc_append_table_source(evc_store *store, const evc_record *record, sqlite3_str *sql);
