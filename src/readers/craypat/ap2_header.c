/* The `header` table: (record, field, value), all text. A list has one row for each item. The
 * record xf_env holds the environment, with its secrets, and is never read. */
#include "ap2.h"
#include "craypat.h"
#include "prentice/bounds.h"
#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <time.h>

struct lists {
    struct buffer command, build, system;
    size_t uname_items;
};

static const struct {
    const char *record, *field, *section, *key;
} plain_facts[] = {
    {"xf_orig_prog", "data", "run", "program"},
    {"xf_runtimedir", "data", "run", "directory"},
    {"xf_header", "prog_env", "run", "programming environment"},
    {"xf_header", "network", "machine", "network"},
    {"cpu_vendor", "data", "machine", "cpu vendor"},
    {"xf_expname", "data", "profiler", "experiment"},
};

static void add_word(struct buffer *list, const char *word)
{
    if (list->length)
        buffer_add_char(list, ' ');
    buffer_add(list, word);
}

static void emit_start(struct profile *profile, const char *value)
{
    uint64_t seconds;
    if (!scan_unsigned(value, &seconds) || seconds > UINT32_MAX || profile->recorded_at)
        return;
    time_t start = (time_t)seconds;
    struct tm parts;
    char text[64];
    profile->recorded_at = start;
    if (gmtime_r(&start, &parts) && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &parts))
        profile_fact(profile, "run", "started", "%s", text);
}

static void take_fact(struct profile *profile, const char *record, const char *field,
                      const char *value)
{
    for (size_t i = 0; i < COUNT_OF(plain_facts); i++)
        if (same_text(record, plain_facts[i].record) && same_text(field, plain_facts[i].field))
            profile_fact(profile, plain_facts[i].section, plain_facts[i].key, "%s", value);

    if (same_text(field, "cpat_version")) {
        const char *version = after_prefix(value, "CrayPat/X:  Version ");
        profile_fact(profile, "profiler", "version", "%s", version ? version : value);
    } else if (same_text(record, "xf_tod") && same_text(field, "date_secs"))
        emit_start(profile, value);
    else if (same_text(record, "xf_user_owned"))
        profile_source_dir(profile, value);
    else if (same_text(record, "xf_orig_prog"))
        craypat_set_title(profile, value);
    else if (same_text(field, "rtsum") && same_text(value, "0"))
        profile_warn(profile, "this is a full trace (PAT_RT_SUMMARY=0): only its summaries are "
                              "read, so compare the figures with pat_report's");
}

static void take_list_item(struct lists *lists, const char *record, const char *value)
{
    if (same_text(record, "xf_argv"))
        add_word(&lists->command, value);
    else if (same_text(record, "xf_build"))
        add_word(&lists->build,
                 !lists->build.length && same_text(value, "build") ? "pat_build" : value);
    else if (same_text(record, "xf_uname")) {
        /* System, host, release, version, machine: keep what all hosts share. */
        if (lists->uname_items <= 4 && lists->uname_items % 2 == 0)
            add_word(&lists->system, value);
        lists->uname_items++;
    }
}

static void take_setting(struct ap2_file *file, const char *record, const char *field,
                         const char *value)
{
    double number = UNKNOWN;
    if (same_text(record, "xf_attributes") && same_text(field, "pes")) {
        if (!parse_index(value, &file->rank_count) || file->rank_count > MAX_RANKS)
            input_error(file->input, "'%s' is not a number of ranks up to %d", value, MAX_RANKS);
    } else if (same_text(record, "xf_expname"))
        file->is_trace = starts_with(value, "trace");
    else if (same_text(field, "tsc_per_sec") && parse_number(value, &number) && number >= 1)
        file->ticks_per_second = number;
    else if (same_text(record, "xf_itimer") && same_text(field, "interval") &&
             parse_number(value, &number) && number > 0) {
        file->sample_seconds = number / 1e6;
        profile_fact(file->profile, "profiler", "sampling interval", "%s microsecs", value);
    } else if (same_text(record, "xf_hwpc_read") && same_text(field, "event"))
        vec_push(&file->events, profile_string(file->profile, value));
    else if (same_text(record, "xf_message_bins") && same_text(field, "bin") &&
             parse_number(value, &number))
        vec_push(&file->bin_limits, number);
}

static void emit_list(struct profile *profile, const char *section, const char *key,
                      struct buffer *list)
{
    if (list->length)
        profile_fact(profile, section, key, "%s", list->data);
    free(list->data);
}

bool ap2_read_header(struct ap2_file *file)
{
    struct lists lists = {0};
    struct sqlite3_stmt *rows =
        sql_query(file->sql, "SELECT record, field, value FROM header "
                             "WHERE record NOT IN ('xf_env', 'xf_mpi_cvar') ORDER BY idx");
    while (sql_row(file->sql, rows)) {
        const char *record = sql_text(rows, 0), *field = sql_text(rows, 1);
        const char *value = sql_text(rows, 2);
        if (!value)
            continue;
        take_setting(file, record, field, value);
        take_fact(file->profile, record, field, value);
        take_list_item(&lists, record, value);
    }
    emit_list(file->profile, "run", "command", &lists.command);
    emit_list(file->profile, "profiler", "instrumented with", &lists.build);
    emit_list(file->profile, "machine", "operating system", &lists.system);
    return !input_failed(file->input);
}
