/* An SQLite VFS that locks a database with open file description (OFD) locks. */
#pragma once

/* Registers the VFS on the first call, and returns its name. It is not made the default. */
const char *evc_register_lock_vfs(void);

/* The result code for a WAL database that another connection of this process has open. */
#define EVC_SQLITE_WAL_CONFLICT (SQLITE_CANTOPEN | (100 << 8))
