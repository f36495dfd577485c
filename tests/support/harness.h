/* Running the real program on files that a test writes, and checking what it exports. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "prentice/memory.h"

#include <cJSON.h>
#include <criterion/criterion.h>
#include <stdbool.h>
#include <stddef.h>

/* Results live in this arena until the test's process ends, as does its scratch directory. A test
 * may put its own strings here too. */
extern struct arena kept;

/* The path of `name` in the scratch directory ("" for the directory); its parents are made. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *bytes, size_t size);
/* A path under tests/fixtures. */
const char *fixture_path(const char *name);
const char *read_whole_file(const char *path, size_t *size); /* `size` may be null */

struct outcome {
    int status; /* 128 + the signal if it was killed */
    const char *out, *err;
};

/* Runs any program in the scratch directory; `input` (may be null) is its standard input. */
struct outcome run_program(const char *const *arguments, const char *input);
#define run_prentice(...) run_program((const char *[]){PRENTICE_BINARY, __VA_ARGS__, NULL}, NULL)

/* Asserts exit status 0, and parses the output. */
const cJSON *parse_outcome(struct outcome outcome);
#define export_json(...) parse_outcome(run_prentice("--export", "json", __VA_ARGS__))

/* The first row whose `key` is `value`, or null. Numbers are written plainly, paths as "a;b". */
const cJSON *find_row(const cJSON *export, const char *key, const char *value);
/* The same, asserting that there is one. */
const cJSON *row_where(const cJSON *export, const char *key, const char *value);
const cJSON *row_at(const cJSON *export, int index);
int row_count(const cJSON *export);
/* These assert that the key is there. A JSON null gives NAN or null. */
double number_of(const cJSON *object, const char *key);
const char *text_of(const cJSON *object, const char *key);
bool has_warning(const cJSON *export, const char *part);
bool is_close(double got, double want);

#define expect_number(object, key, want)                                                           \
    cr_expect(is_close(number_of(object, key), want), "%s is %.12g, not %.12g", key,               \
              number_of(object, key), (double)(want))
#define expect_null(object, key)                                                                   \
    cr_expect(cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(object, key)), "%s is not null", key)
#define expect_text(object, key, want) cr_expect_str_eq(text_of(object, key), want)

/* Expects exit status 1 and `part` in the message. */
void expect_refusal(struct outcome outcome, const char *part);

#endif
