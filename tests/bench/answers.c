#include "bench/answers.h"

#include "bench/printed.h"
#include "prentice/fields.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In nanoseconds. Self, total and calls are sums over all ranks. */
struct answer {
    uint32_t first_path;
    uint64_t self, total, calls, min, max;
    uint32_t max_rank;
    bool is_tied; /* for the maximum; rounding may then pick any of those ranks */
    bool was_seen;
};

struct checker {
    const struct bench_input *input;
    struct answer *answers; /* by function */
    struct strings names;   /* an id is a function */
    struct fields header, row;
};

/* `selves` has room for each rank. */
static void sum_function(const struct synthetic_run *run, const uint32_t *next_path,
                         uint64_t *path_sums, uint64_t *selves, struct answer *answer)
{
    uint32_t stride = rank_stride_of(run->context);
    memset(selves, 0, run->ranks * sizeof *selves);
    for (uint32_t path = answer->first_path; path != NO_ID; path = next_path[path])
        for (uint32_t rank = path % stride; rank < run->ranks; rank += stride)
            for (uint32_t thread = 0; thread < run->threads; thread++) {
                uint64_t ns = run->self_ns(run, path, rank, thread);
                selves[rank] += ns;
                path_sums[path] += ns;
                answer->calls += run->calls(run, path, rank, thread);
            }
    answer->min = UINT64_MAX;
    for (uint32_t rank = 0; rank < run->ranks; rank++) {
        uint64_t self = selves[rank];
        answer->self += self;
        answer->min = self < answer->min ? self : answer->min;
        answer->is_tied = self == answer->max || (self < answer->max && answer->is_tied);
        answer->max_rank = self > answer->max ? rank : answer->max_rank;
        answer->max = self > answer->max ? self : answer->max;
    }
}

static bool is_recursive_call(const struct synthetic_run *run, size_t path)
{
    for (uint32_t at = run->paths[path].parent; at != NO_ID; at = run->paths[at].parent)
        if (run->paths[at].function == run->paths[path].function)
            return true;
    return false;
}

static struct answer *work_out(const struct synthetic_run *run)
{
    struct answer *answers = xcalloc(run->function_count, sizeof *answers);
    uint32_t *next_path = xcalloc(run->path_count, sizeof *next_path);
    uint64_t *path_sums = xcalloc(run->path_count, sizeof *path_sums);
    uint64_t *selves = xcalloc(run->ranks, sizeof *selves);
    for (size_t i = 0; i < run->function_count; i++)
        answers[i].first_path = NO_ID;
    for (uint32_t path = 0; path < run->path_count; path++) {
        next_path[path] = answers[run->paths[path].function].first_path;
        answers[run->paths[path].function].first_path = path;
    }
    for (size_t i = 0; i < run->function_count; i++)
        sum_function(run, next_path, path_sums, selves, &answers[i]);
    for (size_t path = run->path_count; path-- > 0;) {
        if (!is_recursive_call(run, path))
            answers[run->paths[path].function].total += path_sums[path];
        if (run->paths[path].parent != NO_ID)
            path_sums[run->paths[path].parent] += path_sums[path];
    }
    free(next_path);
    free(path_sums);
    free(selves);
    return answers;
}

static const char *cell(const struct checker *checker, const char *key)
{
    return fields_at(&checker->row, fields_find(&checker->header, key));
}

static bool cell_is(const struct checker *checker, const char *key, double expected,
                    double tolerance)
{
    double found = UNKNOWN;
    if (parse_number(cell(checker, key), &found) && fabs(found - expected) <= tolerance)
        return true;
    printf("%s: %s of %s is '%s', not %.17g\n", checker->input->name, key, cell(checker, "name"),
           cell(checker, key), expected);
    return false;
}

/* Cube holds totals, so a self cost bears the rounding of the total that it is part of. */
static bool has_means(const struct checker *checker, const struct answer *answer)
{
    enum form form = checker->input->form;
    double ranks = checker->input->shape.ranks;
    double unit = form == FORM_FOLDED || form == FORM_CALLGRIND ? 1 : 1e-9;
    double self = (double)answer->self * unit / ranks, total = (double)answer->total * unit / ranks;
    double calls = (double)answer->calls / ranks, max = (double)answer->max * unit;
    double tolerance = 1e-9 * self + 1e-14 * total;
    bool has_calls = form != FORM_PERF && form != FORM_FOLDED &&
                     (form != FORM_CALLGRIND || answer != &checker->answers[0]);
    return cell_is(checker, "self", self, tolerance) &&
           cell_is(checker, "total", total, 1e-9 * total) &&
           (!has_calls || cell_is(checker, "calls", calls, 1e-9 * calls)) &&
           cell_is(checker, "min", (double)answer->min * unit, tolerance) &&
           cell_is(checker, "max", max, tolerance) &&
           cell_is(checker, "imb", max - self, tolerance) &&
           (answer->is_tied || cell_is(checker, "max_rank", answer->max_rank, 0));
}

static bool has_call_sum(const struct checker *checker, const struct answer *answer)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, answer->calls);
    if (same_text(cell(checker, "calls"), digits))
        return true;
    printf("%s: %s has %s calls, not %s\n", checker->input->name, cell(checker, "name"),
           cell(checker, "calls"), digits);
    return false;
}

/* The pstats reader puts a function without a file in angle brackets. */
static struct answer *answer_for_row(struct checker *checker)
{
    const char *name = cell(checker, "name");
    name += *name == '<';
    uint32_t id = strings_id(&checker->names, name, strcspn(name, ">"));
    if (id < checker->input->shape.functions && !checker->answers[id].was_seen)
        return &checker->answers[id];
    printf("%s: there is one row too many for '%s'\n", checker->input->name, name);
    return NULL;
}

typedef bool row_test(const struct checker *checker, const struct answer *answer);

static bool check_rows(struct checker *checker, FILE *file, row_test *is_right)
{
    char *line = NULL;
    size_t room = 0;
    bool right = getline(&line, &room, file) > 0 && split_at(&checker->header, trim(line), ',', 0);
    while (right && getline(&line, &room, file) > 0) {
        split_at(&checker->row, trim(line), ',', 0);
        struct answer *answer = answer_for_row(checker);
        right = answer && is_right(checker, answer);
        if (answer)
            answer->was_seen = true;
    }
    free(line);
    return right;
}

static bool none_is_missing(const struct checker *checker)
{
    for (size_t i = 0; i < checker->input->shape.functions; i++)
        if (checker->answers[i].first_path != NO_ID && !checker->answers[i].was_seen) {
            printf("%s: there is no row for %s\n", checker->input->name,
                   checker->names.all.items[i].text);
            return false;
        }
    return true;
}

static bool check(const struct bench_input *input, const char *csv, row_test *is_right)
{
    FILE *file = fopen(csv, "r");
    if (!file) {
        perror(csv);
        return false;
    }
    struct generated *generated = generate(input->shape);
    struct checker checker = {.input = input, .answers = work_out(&generated->run)};
    for (size_t i = 0; i < input->shape.functions; i++)
        strings_intern(&checker.names, generated->functions[i].name);
    bool right = check_rows(&checker, file, is_right) && none_is_missing(&checker);
    fclose(file);
    fields_free(&checker.header);
    fields_free(&checker.row);
    strings_free(&checker.names);
    free(checker.answers);
    generated_free(generated);
    return right;
}

/* Finds the rows of the functions that `expect` knows, and checks the self of each. */
static bool check_selves(const struct bench_input *input, const char *csv,
                         bool (*expect)(const struct bench_input *input, const char *name,
                                        double *mean, double *max))
{
    FILE *file = fopen(csv, "r");
    if (!file) {
        perror(csv);
        return false;
    }
    struct checker checker = {.input = input};
    char *line = NULL;
    size_t room = 0, seen = 0;
    bool right = getline(&line, &room, file) > 0 && split_at(&checker.header, trim(line), ',', 0);
    while (right && getline(&line, &room, file) > 0) {
        split_at(&checker.row, trim(line), ',', 0);
        double mean, max;
        if (!expect(input, cell(&checker, "name"), &mean, &max))
            continue;
        seen++;
        right = cell_is(&checker, "self", mean, 1e-9 * mean) &&
                cell_is(&checker, "max", max, 1e-9 * max);
    }
    if (right && seen != input->shape.functions)
        printf("%s: %zu rows, not %u\n", input->name, seen, input->shape.functions);
    free(line);
    fclose(file);
    fields_free(&checker.header);
    fields_free(&checker.row);
    return right && seen == input->shape.functions;
}

/* As darshan_large_job() describes its files. */
static bool expect_of_darshan(const struct bench_input *input, const char *name, double *mean,
                              double *max)
{
    const char *number = after_prefix(name, "/scratch/part.");
    int32_t rank;
    if (same_text(name, "/scratch/mesh")) {
        *mean = *max = 1;
        return true;
    }
    if (!number || !parse_index(number, &rank))
        return false;
    *max = (uint32_t)rank == input->shape.ranks - 1 ? 6 : 2;
    *mean = *max / input->shape.ranks;
    return true;
}

bool check_means(const struct bench_input *input, const char *csv)
{
    if (input->form == FORM_DARSHAN)
        return check_selves(input, csv, expect_of_darshan);
    if (is_printed_form(input->form))
        return check_selves(input, csv, expect_of_printed);
    return check(input, csv, has_means);
}

bool check_call_sums(const struct bench_input *input, const char *csv)
{
    return check(input, csv, has_call_sum);
}
