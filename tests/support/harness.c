#include "support/harness.h"

#include "prentice/file.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct arena kept;
static VEC(cJSON *) parsed;
static char *scratch;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch) {
        scratch = arena_format(&kept, "%s/prentice-test-XXXXXX", file_temporary_directory());
        cr_assert(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    char *path = arena_format(&kept, "%s%s%s", scratch, *name ? "/" : "", name);
    for (char *slash = strchr(path + strlen(scratch), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return path;
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    cr_assert(fd >= 0 && file_write(fd, bytes, size), "cannot write %s", path);
    close(fd);
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    return scratch_write_bytes(name, text, strlen(text));
}

const char *fixture_path(const char *name)
{
    return arena_format(&kept, "%s/tests/fixtures/%s", PROJECT_ROOT, name);
}

static const char *read_and_close(int fd, size_t *size)
{
    struct stat status = {0};
    cr_assert(fstat(fd, &status) == 0);
    char *bytes = arena_alloc(&kept, (size_t)status.st_size + 1);
    cr_assert(file_read_at(fd, bytes, (size_t)status.st_size, 0));
    close(fd);
    if (size)
        *size = (size_t)status.st_size;
    return bytes;
}

const char *read_whole_file(const char *path, size_t *size)
{
    int fd = open(path, O_RDONLY);
    cr_assert(fd >= 0, "cannot open %s", path);
    return read_and_close(fd, size);
}

struct outcome run_program(const char *const *arguments, const char *input)
{
    struct error error = {0};
    int in = file_temporary(&error), out = file_temporary(&error), err = file_temporary(&error);
    cr_assert(error.kind == ERROR_NONE, "%s", error.message);
    if (input)
        cr_assert(file_write(in, input, strlen(input)) && lseek(in, 0, SEEK_SET) == 0);
    const char *directory = scratch_path("");
    pid_t child = fork();
    if (child == 0) {
        dup2(in, STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        /* A sanitizer's finding must not pass for a refused input. */
        setenv("ASAN_OPTIONS", "exitcode=99", 0);
        setenv("UBSAN_OPTIONS", "exitcode=99", 0);
        if (chdir(directory) == 0)
            execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    int status = 0;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    close(in);
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = read_and_close(out, NULL),
        .err = read_and_close(err, NULL),
    };
}

const cJSON *parse_outcome(struct outcome outcome)
{
    cr_assert(outcome.status == 0, "exit status %d: %s", outcome.status, outcome.err);
    cJSON *export = cJSON_Parse(outcome.out);
    cr_assert(export, "not JSON: %s", outcome.out);
    vec_push(&parsed, export);
    return export;
}

static bool reads_as(const cJSON *item, const char *value)
{
    if (cJSON_IsNumber(item))
        return same_text(format_exact(item->valuedouble).text, value);
    if (!cJSON_IsArray(item))
        return same_text(cJSON_GetStringValue(item), value);
    for (const cJSON *name = item->child; name && value; name = name->next) {
        value = after_prefix(value, name->valuestring);
        if (value && name->next)
            value = after_prefix(value, ";");
    }
    return value && !*value;
}

const cJSON *find_row(const cJSON *export, const char *key, const char *value)
{
    const cJSON *rows = cJSON_GetObjectItemCaseSensitive(export, "rows");
    for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next)
        if (reads_as(cJSON_GetObjectItemCaseSensitive(row, key), value))
            return row;
    return NULL;
}

const cJSON *row_where(const cJSON *export, const char *key, const char *value)
{
    const cJSON *row = find_row(export, key, value);
    cr_assert(row, "no row whose %s is %s", key, value);
    return row;
}

const cJSON *row_at(const cJSON *export, int index)
{
    const cJSON *row = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(export, "rows"), index);
    cr_assert(row, "no row %d", index);
    return row;
}

int row_count(const cJSON *export)
{
    return cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(export, "rows"));
}

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    cr_assert(item, "no key %s", key);
    return item;
}

double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(member(object, key));
}

const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(member(object, key));
}

bool has_warning(const cJSON *export, const char *part)
{
    for (const cJSON *warning = member(export, "warnings")->child; warning; warning = warning->next)
        if (strstr(warning->valuestring, part))
            return true;
    return false;
}

bool is_close(double got, double want)
{
    return fabs(got - want) <= 1e-9 * fabs(want) + 1e-12;
}

void expect_refusal(struct outcome outcome, const char *part)
{
    cr_expect(outcome.status == 1, "exit status %d: %s", outcome.status, outcome.err);
    cr_expect(strstr(outcome.err, part), "'%s' is not in: %s", part, outcome.err);
    cr_expect(!strstr(outcome.err, "^J"), "a message must be one line: %s", outcome.err);
}
