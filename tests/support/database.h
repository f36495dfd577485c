/* SQLite databases for tests, made from the SQL in tests/databases. */
#ifndef TESTS_DATABASE_H
#define TESTS_DATABASE_H

/* Makes the scratch file `name` from `script`, runs `changes` on it, and returns its path. */
const char *scratch_database(const char *name, const char *script, const char *changes);

#endif
