/* How SQLite gets at a report's bytes. Left to itself it reads one page of 4 KiB at a time, which
 * is slow anywhere and very slow on a parallel file system. Here, a scan reads large blocks. */
#ifndef INPUT_SQL_FILE_H
#define INPUT_SQL_FILE_H

#include <sqlite3.h>
#include <stdint.h>

/* Opens the database in the first `size` bytes of `fd`, which must stay open as long. It is opened
 * as immutable, which takes no locks and writes nothing beside it. Returns SQLite's result code;
 * close the database even on failure. */
int sql_file_open(int fd, uint64_t size, sqlite3 **database);

#endif
