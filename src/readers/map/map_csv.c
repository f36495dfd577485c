/* Linaro MAP: the flat profile of --export-functions.
 *
 *     "depth","Self","Total","Child","MPI","Overhead","Regions","Function"
 *     "0","25.9%","31.0%","5.1%","","","","solve"
 *
 * It has percentages only. An empty cell is 0, and so is "<0.1%". An inlined function has a row for
 * each place where it was inlined. */
#include "names.h"

#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"

#include <stdlib.h>
#include <string.h>

static const char *const share_columns[] = {"MPI", "Overhead"};

struct shares {
    double percent[COUNT_OF(share_columns)];
};

struct function_list {
    struct profile *profile;
    struct input *input;
    struct csv csv;
    struct fields header, row;
    VEC(struct shares) shares; /* by function */
    double self_sum, rounding;
};

static bool is_header(struct fields *header, const char *line, struct csv *csv)
{
    *csv = csv_from_header(line);
    split_csv(header, line, csv);
    static const char *const names[] = {"depth", "Self", "Total", "Function"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fields_find(header, names[i]) == SIZE_MAX)
            return false;
    return true;
}

static enum match probe(const struct probe *probe)
{
    struct fields header = {0};
    struct csv csv;
    bool found = false;
    for (const char *at = probe->text; !found && (at = strstr(at, "depth"));) {
        const char *start = at;
        while (start > probe->text && start[-1] != '\n')
            start--;
        at += strcspn(at, "\n");
        char *line = xstrndup(start, (size_t)(at - start));
        found = is_header(&header, line, &csv) && fields_find(&header, "Child") != SIZE_MAX;
        free(line);
    }
    fields_free(&header);
    return found ? MATCH_SURE : MATCH_NONE;
}

static const char *cell(const struct function_list *list, const char *column)
{
    return field_under(&list->header, &list->row, column);
}

static double percent_in(struct function_list *list, const char *column)
{
    const char *text = cell(list, column);
    if (!*text || *text == '<')
        return 0;
    double percent;
    const char *rest = csv_number(&list->csv, text, &percent);
    return rest && same_text(skip_blanks(rest), "%") ? percent : UNKNOWN;
}

static bool add_row(struct function_list *list, uint32_t time)
{
    double self = percent_in(list, "Self"), total = percent_in(list, "Total");
    if (!known(self) || !known(total))
        return input_error(list->input, "expected percentages such as 2.5%%, found '%s' and '%s'",
                           cell(list, "Self"), cell(list, "Total"));
    struct buffer name = {0};
    map_function_name(&name, cell(list, "Function"));
    uint32_t function =
        profile_function(list->profile, &(struct function){.name = buffer_text(&name)});
    free(name.data);
    struct figures *figures = profile_report(
        list->profile, time, (struct subject){SUBJECT_FUNCTION, function}, RANK_MEAN);
    figures->self_pct = add_known(figures->self_pct, self);
    figures->total_pct = fmin(add_known(figures->total_pct, total), 100);
    list->self_sum += self;
    list->rounding += 0.05;
    while (list->shares.count <= function)
        vec_push(&list->shares, (struct shares){{0}});
    for (size_t i = 0; i < COUNT_OF(share_columns); i++)
        list->shares.items[function].percent[i] += percent_in(list, share_columns[i]);
    return true;
}

static bool read_rows(struct function_list *list)
{
    struct profile *profile = list->profile;
    uint32_t time = profile_metric(profile, "time", "s");
    while (csv_row(&list->row, list->input, &list->csv)) {
        double depth = UNKNOWN;
        if (!*cell(list, "Function"))
            continue;
        csv_number(&list->csv, cell(list, "depth"), &depth);
        if (depth != 0)
            profile_warn(profile, "%s: rows whose depth is not 0 are left out",
                         input_name(list->input));
        else if (!add_row(list, time))
            return false;
    }
    if (!list->shares.count)
        return input_error(list->input, "the table of functions has no rows");
    for (size_t function = 0; function < list->shares.count; function++)
        for (size_t i = 0; i < COUNT_OF(share_columns); i++)
            if (list->shares.items[function].percent[i] > 0)
                profile_counter(profile, profile->functions.items[function].name, NO_RANK,
                                share_columns[i], list->shares.items[function].percent[i], "%");
    if (list->self_sum + list->rounding < 99.5) {
        profile->thresholded = true;
        profile_warn(profile, "%s: the rows hold only %.1f%% of the time; it may be cut short",
                     input_name(list->input), list->self_sum);
    }
    return true;
}

static bool read_functions(struct reading *reading)
{
    struct function_list list = {.profile = reading->profile, .input = reading->input};
    const char *line;
    while ((line = input_line(list.input)) && !is_header(&list.header, line, &list.csv))
        continue;
    if (line)
        csv_look_ahead(&list.csv, list.input);
    bool ok = line ? read_rows(&list)
                   : input_error(list.input, "no header with depth, Self, Total and Function, as "
                                             "map --export-functions writes it");
    fields_free(&list.header);
    fields_free(&list.row);
    free(list.shares.items);
    return ok;
}

const struct reader map_csv_reader = {
    .format = "map",
    .tool = "Linaro MAP",
    .file_role = FILE_IS_RUN,
    .richness = 50,
    .advice = {[LACK_TREE] = "map --profile srun ./app (open the .map file)",
               [LACK_LINES] = "map --profile srun ./app (open the .map file)",
               [LACK_COUNTERS] = "map --profile srun ./app (open the .map file)"},
    .probe = probe,
    .read = read_functions,
};
