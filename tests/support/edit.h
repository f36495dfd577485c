/* Changed copies of a fixture, for tests of damage and of a format's variants. */
#ifndef TESTS_EDIT_H
#define TESTS_EDIT_H

/* Each writes the scratch file `name` and returns its path. The text to find must be there. */
const char *scratch_replace(const char *name, const char *source, const char *find,
                            const char *replacement);
/* Keeps what comes before `find`. */
const char *scratch_cut(const char *name, const char *source, const char *find);

#endif
