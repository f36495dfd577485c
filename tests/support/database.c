#include "support/database.h"

#include "prentice/memory.h"
#include "support/harness.h"

#include <sqlite3.h>
#include <stdlib.h>

const char *scratch_database(const char *name, const char *script, const char *changes)
{
    const char *path = scratch_path(name);
    char *script_path = xformat("%s/tests/databases/%s", PROJECT_ROOT, script);
    const char *const steps[] = {"PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF",
                                 read_whole_file(script_path, NULL), changes};
    free(script_path);
    sqlite3 *database;
    cr_assert_eq(sqlite3_open(path, &database), SQLITE_OK);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        cr_assert_eq(sqlite3_exec(database, steps[i], NULL, NULL, NULL), SQLITE_OK, "%s",
                     sqlite3_errmsg(database));
    sqlite3_close(database);
    return path;
}
