/* The rows of each section of an mpiP report. */
#include "parser.h"
#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const char *word(const struct parser *parser, size_t index)
{
    return fields_at(&parser->words, index);
}

static double number(const struct parser *parser, size_t index)
{
    double value;
    return parse_number(word(parser, index), &value) ? value : UNKNOWN;
}

static struct figures *run_figures(const struct parser *parser, enum subject_kind kind,
                                   int32_t rank)
{
    return profile_report(parser->report.profile, parser->time, (struct subject){kind, 0}, rank);
}

/* Percentages are of the run time, like mpiP's App%. */
static void emit_run_time(const struct parser *parser, int32_t rank)
{
    struct figures *run = run_figures(parser, SUBJECT_RUN, rank);
    run->total = number(parser, 1);
    run->mpi = number(parser, 2);
    run_figures(parser, SUBJECT_PERCENT_BASE, rank)->total = number(parser, 1);
    if (known(number(parser, 3)))
        profile_counter(parser->report.profile, NULL, rank < 0 ? NO_RANK : rank, "MPI%",
                        number(parser, 3), "%");
}

void mpip_count_rank(struct profile *profile, int32_t rank)
{
    if (rank >= profile->rank_count)
        profile->rank_count = rank + 1;
}

static bool read_task_row(struct parser *parser, const char *line)
{
    int32_t rank;
    if (split_words(&parser->words, line, 0) != 4)
        return false;
    if (!strcmp(word(parser, 0), "*")) {
        profile_fact(parser->report.profile, "run", "time in MPI", "%s%%", word(parser, 3));
        parser->whole_run_time = number(parser, 1);
        parser->has_run_times = true;
        return true;
    }
    if (!parse_rank(word(parser, 0), &rank))
        return false;
    mpip_count_rank(parser->report.profile, rank);
    emit_run_time(parser, rank);
    parser->listed_tasks++;
    parser->listed_run_time += number(parser, 1);
    return true;
}

/* Notices an excerpt whose last ranks were removed: the "*" row is then larger than the sum of the
 * rows. The number of ranks becomes unknown, since dividing by too few would give wrong means. */
void mpip_check_rank_count(const struct parser *parser)
{
    struct profile *profile = parser->report.profile;
    if (!(parser->listed_run_time > 0 && parser->whole_run_time > 1.02 * parser->listed_run_time))
        return;
    run_figures(parser, SUBJECT_PERCENT_BASE, RANK_SUM)->total = parser->whole_run_time;
    double implied = parser->whole_run_time / parser->listed_run_time * parser->listed_tasks;
    if (implied <= 1.02 * profile->rank_count)
        return;
    profile->rank_count = 0;
    profile_warn(profile, "%s leaves out ranks, so their number is unknown and times are sums",
                 input_name(parser->reading->input));
}

static void emit_extremes(const struct parser *parser)
{
    int32_t rank;
    if (parse_rank(word(parser, 3), &rank))
        run_figures(parser, SUBJECT_RUN, rank)->total = number(parser, 1);
    if (parse_rank(word(parser, 4), &rank))
        run_figures(parser, SUBJECT_RUN, rank)->mpi = number(parser, 2);
}

static bool read_task_statistics_row(struct parser *parser, const char *line)
{
    struct profile *profile = parser->report.profile;
    split_words(&parser->words, line, 0);
    const char *label = word(parser, 0);
    parser->report.concise = true;
    if (!strcmp(label, "Max") || !strcmp(label, "Min")) {
        emit_extremes(parser);
    } else if (!strcmp(label, "Mean")) {
        parser->mean_run_time = number(parser, 1);
    } else if (!strcmp(label, "Aggregate")) {
        double ranks = parser->mean_run_time > 0 ? number(parser, 1) / parser->mean_run_time : 0;
        if (ranks > 0.5 && ranks <= MAX_RANKS)
            profile->rank_count = (int32_t)lround(ranks);
        emit_run_time(parser, RANK_SUM);
        parser->has_run_times = true;
        profile_fact(profile, "run", "time in MPI", "%s%%", word(parser, 3));
    } else {
        return !strcmp(label, "Stddev");
    }
    return true;
}

/* `call` may be null. Null if `id` is not a number. */
static struct site *find_site(struct parser *parser, const char *id, const char *call)
{
    struct mpip_report *report = &parser->report;
    int32_t number;
    if (!parse_index(id, &number))
        return NULL;
    uint32_t index = map_get(&parser->site_by_id, (uint64_t)number);
    if (index == NO_ID) {
        struct site site = {.function = NO_ID};
        for (size_t i = 0; i < QUANTITY_COUNT; i++)
            site.sums[i] = (struct site_sum){.value = UNKNOWN, .calls = UNKNOWN};
        index = (uint32_t)report->sites.count;
        map_put(&parser->site_by_id, (uint64_t)number, index);
        vec_push(&report->sites, site);
    }
    struct site *site = &report->sites.items[index];
    if (call && site->function == NO_ID) {
        char *name = xformat("MPI_%s", call);
        site->function =
            profile_function(report->profile, &(struct function){.name = name, .group = "MPI"});
        free(name);
    }
    return site;
}

static bool is_own_frame(const struct site_frame *frame)
{
    return starts_with(frame->function, "mpiPif_") ||
           (frame->file && !strcmp(base_name(frame->file), "mpiP-wrappers.c"));
}

/* "ID Lev FILE LINE FUNCTION [CALL]", or an address for FILE and LINE. Names may hold blanks. */
static bool read_frame_row(struct parser *parser, const char *line)
{
    struct mpip_report *report = &parser->report;
    struct site_frame frame = {0};
    int32_t level;
    if (split_words(&parser->words, line, 4) != 4 || !parse_index(word(parser, 1), &level))
        return false;
    char *name = parser->words.items[3], *call = NULL;
    uint64_t line_number;
    const char *after =
        starts_with(word(parser, 2), "0x") ? NULL : scan_unsigned(name, &line_number);
    if (after && line_number <= INT32_MAX) {
        if (strcmp(word(parser, 2), "[unknown]") != 0 && strcmp(word(parser, 2), "??") != 0)
            frame.file = profile_string(report->profile, word(parser, 2));
        frame.line = frame.file ? (int32_t)line_number : 0;
        name += after - name;
    }
    if (level == 0) {
        if (!(call = strrchr(name, ' ')))
            return false;
        *call++ = '\0';
    }
    struct site *site = find_site(parser, word(parser, 0), call);
    if (!site)
        return false;
    frame.function = profile_string(report->profile, is_blank(name) ? "[unknown]" : trim(name));
    if (!site->frame_count)
        site->first_frame = report->frames.count;
    if (site->first_frame + site->frame_count != report->frames.count)
        return false;
    if (!is_own_frame(&frame)) {
        vec_push(&report->frames, frame);
        site->frame_count++;
    }
    return true;
}

static double in_unit(const struct parser *parser, double printed)
{
    return parser->section->quantity == QUANTITY_TIME ? printed / 1000 : printed;
}

static struct site *site_of_row(struct parser *parser, const char *line, size_t least_words)
{
    if (split_words(&parser->words, line, 0) < least_words)
        return NULL;
    return find_site(parser, word(parser, 1), word(parser, 0));
}

/* "Call Site Time App% MPI% [Count] [COV]" or "Call Site Count Total Avrg Share%". */
static bool read_top_row(struct parser *parser, const char *line)
{
    struct site *site = site_of_row(parser, line, 5);
    if (!site)
        return false;
    enum quantity quantity = parser->section->quantity;
    struct site_sum *sum = &site->sums[quantity];
    if (!known(sum->value))
        sum->value = in_unit(parser, number(parser, quantity == QUANTITY_TIME ? 2 : 3));
    if (!known(sum->calls))
        sum->calls = number(parser, parser->count_column);
    return true;
}

/* "Name Site Rank Count Max Mean Min", per call, then percentages or the sum of bytes. */
static bool read_rank_row(struct parser *parser, const char *line)
{
    struct site *site = site_of_row(parser, line, 8);
    enum quantity quantity = parser->section->quantity;
    double calls = number(parser, 3);
    double value =
        in_unit(parser, quantity == QUANTITY_TIME ? calls * number(parser, 5) : number(parser, 7));
    if (!site || !isfinite(value) || !known(calls))
        return false;
    struct site_sum *sum = &site->sums[quantity];
    int32_t rank;
    if (!strcmp(word(parser, 2), "*")) {
        sum->value = value;
        sum->calls = calls;
        sum->has_closing_row = true;
    } else if (parse_rank(word(parser, 2), &rank)) {
        uint32_t index = (uint32_t)(site - parser->report.sites.items);
        vec_push(&parser->report.rows,
                 (struct site_row){index & 0x3fffffff, quantity & 3, rank, value, calls});
        mpip_count_rank(parser->report.profile, rank);
        sum->listed_calls += calls;
    } else {
        return false;
    }
    parser->report.has_site_section = true;
    return true;
}

/* "Name Site Tasks Max Mean Min MaxRnk MinRnk", of the ranks' totals. */
static bool read_concise_row(struct parser *parser, const char *line)
{
    struct site *site = site_of_row(parser, line, 8);
    double value = in_unit(parser, number(parser, 2) * number(parser, 4));
    if (!site || !isfinite(value))
        return false;
    struct site_sum *sum = &site->sums[parser->section->quantity];
    if (!parse_rank(word(parser, 6), &sum->max_rank) ||
        !parse_rank(word(parser, 7), &sum->min_rank))
        return false;
    sum->value = value;
    sum->tasks = number(parser, 2);
    sum->max = in_unit(parser, number(parser, 3));
    sum->min = in_unit(parser, number(parser, 5));
    parser->report.has_site_section = true;
    return true;
}

/* "Call PERCENT LOW - HIGH LOW - HIGH", or a line that says that there is nothing to report. */
static bool read_histogram_row(struct parser *parser, const char *line)
{
    if (split_words(&parser->words, line, 0) != 8)
        return starts_with(line, "No ");
    bool of_time = parser->section->quantity == QUANTITY_TIME;
    const char *columns[] = {"Call", of_time ? "MPI time %" : "Sent %", "Communicator size",
                             "Bytes"};
    if (parser->table == NO_ID)
        parser->table = profile_table(parser->report.profile, parser->section->title, columns,
                                      COUNT_OF(columns));
    char *call = xformat("MPI_%s", word(parser, 0));
    char *ranks = xformat("%s-%s", word(parser, 2), word(parser, 4));
    char *bytes = xformat("%s-%s", word(parser, 5), word(parser, 7));
    const char *cells[] = {call, word(parser, 1), ranks, bytes};
    profile_table_row(parser->report.profile, parser->table, cells, COUNT_OF(cells));
    free(call);
    free(ranks);
    free(bytes);
    return true;
}

static const struct section sections[] = {
    {"MPI Time (seconds)", read_task_row, QUANTITY_TIME},
    {"Task Time Statistics", read_task_statistics_row, QUANTITY_TIME},
    {"Callsites:", read_frame_row, QUANTITY_TIME},
    {"Aggregate Time", read_top_row, QUANTITY_TIME},
    {"Aggregate Sent Message Size", read_top_row, QUANTITY_SENT},
    {"Aggregate I/O Size", read_top_row, QUANTITY_IO},
    {"Aggregate RMA Origin Size", read_top_row, QUANTITY_RMA},
    {"Aggregate Collective Time", read_histogram_row, QUANTITY_TIME},
    {"Aggregate Point-To-Point Sent", read_histogram_row, QUANTITY_SENT},
    {"Callsite Time statistics (all,", read_rank_row, QUANTITY_TIME},
    {"Callsite Message Sent statistics (all,", read_rank_row, QUANTITY_SENT},
    {"Callsite I/O statistics (all,", read_rank_row, QUANTITY_IO},
    {"Callsite RMA statistics (all,", read_rank_row, QUANTITY_RMA},
    {"Callsite statistics (all, milliseconds", read_rank_row, QUANTITY_TIME}, /* old versions */
    {"Callsite statistics (all, sent bytes", read_rank_row, QUANTITY_SENT},
    {"Callsite Time statistics (all callsites,", read_concise_row, QUANTITY_TIME},
    {"Callsite Message Sent statistics (all callsites,", read_concise_row, QUANTITY_SENT},
    {"Callsite I/O statistics (all callsites,", read_concise_row, QUANTITY_IO},
    {"Callsite RMA Target statistics (all callsites,", read_concise_row, QUANTITY_RMA},
};

const struct section *mpip_find_section(const char *title)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (starts_with(title, sections[i].title))
            return &sections[i];
    return NULL;
}
