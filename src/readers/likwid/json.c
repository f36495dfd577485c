/* What LIKWID's JSON filter makes of the CSV:
 *
 *     {GROUP: {GROUP: {"Raw": {REGISTER: {"Event": NAME, "Values": [...]}},
 *                      "Metric": {LABEL: {"Values": [...]}}}}, "Info": {"CPU name:": ...}}
 *
 * Values may be a bare NaN. With markers the filter keeps only the last region, without its name.
 */
#include "block.h"
#include "readers/common/web_page.h"

#include "prentice/text.h"

#include <stdlib.h>

static void read_table(struct likwid_file *file, enum likwid_kind kind, const cJSON *rows)
{
    struct profile *profile = file->reports.reading->profile;
    struct likwid_table *table = &file->block.tables[kind];
    const cJSON *row, *value;
    cJSON_ArrayForEach(row, rows)
    {
        const cJSON *values = json_at(row, "Values");
        const char *label = kind == LIKWID_EVENTS ? json_text_at(row, "Event") : row->string;
        size_t count = (size_t)cJSON_GetArraySize(values);
        if (!label || !row->string || !count ||
            (table->rows.count && count != table->columns.count)) {
            profile_warn(profile, "%s: skipped an entry without a name or a value for each thread",
                         input_name(file->reports.reading->input));
            continue;
        }
        while (table->columns.count < count) {
            const char *column =
                profile_string(profile, format_exact((double)table->columns.count).text);
            vec_push(&table->columns, column);
        }
        const char *counter = kind == LIKWID_EVENTS ? row->string : "";
        vec_push(&table->rows, (struct likwid_row){.label = profile_string(profile, label),
                                                   .counter = profile_string(profile, counter),
                                                   .first_value = table->values.count});
        cJSON_ArrayForEach(value, values) vec_push(&table->values, json_value(value));
    }
}

static void read_group(struct likwid_file *file, const cJSON *group)
{
    struct profile *profile = file->reports.reading->profile;
    const cJSON *part;
    cJSON_ArrayForEach(part, group)
    {
        file->block.group = profile_string(profile, group->string);
        if (!same_text(part->string, group->string))
            file->block.region = profile_string(profile, part->string);
        read_table(file, LIKWID_EVENTS, json_at(part, "Raw"));
        read_table(file, LIKWID_METRICS, json_at(part, "Metric"));
        if (file->block.tables[LIKWID_METRICS].rows.count &&
            !file->block.tables[LIKWID_EVENTS].rows.count)
            profile_warn(profile, "LIKWID's JSON keeps only the last marker region, without its "
                                  "name; record with -o FILE.csv to get them all");
        likwid_end_block(file);
    }
}

bool likwid_read_json(struct reading *reading)
{
    cJSON *root = parse_embedded_object(reading->input, NULL);
    if (!root)
        return false;
    struct likwid_file file = {.reports = {.reading = reading}};
    const cJSON *item;
    cJSON_ArrayForEach(item, json_at(root, "Info")) if (item->string && cJSON_IsString(item))
        likwid_emit_machine(reading->profile, item->string, item->valuestring);
    cJSON_ArrayForEach(item, root) if (!same_text(item->string, "Info")) read_group(&file, item);
    cJSON_Delete(root);
    return likwid_end_file(&file);
}
