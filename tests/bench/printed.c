#include "bench/printed.h"

#include "prentice/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CALLS = 10, LOG_BYTES = 500000000, OLD_LOG_BYTES = 70000000, OLD_LOGS = 20 };

#define PROGRESS_LINE "step %u: the residual is falling, now 1.5e-03\n"
#define RULE "---------------------------------------------------------------------------\n"

#define PAT_HEADER                                                                                 \
    "CrayPat/X:  Version 23.12.0 Revision 0000000  01/01/24 00:00:00\n\n"                          \
    "Number of PEs (MPI ranks):   %u\n\nNumbers of Threads per PE:       1\n\n"                    \
    "Table 1:  Profile by Function\n\n"
#define PAT_END "=========================  Additional details  =========================\n"

static double seconds_of(uint32_t part, uint32_t rank)
{
    return (part + 1) * (rank % 4 + 1) * 1e-3;
}

static double mean_of(uint32_t part)
{
    return (part + 1) * 2.5e-3;
}

/* Of all parts on the rank. */
static double total_of(const struct shape *shape, uint32_t rank)
{
    return seconds_of(shape->functions - 1, rank) * shape->functions / 2;
}

static void put_pat_report(FILE *out, const struct shape *shape)
{
    double total = total_of(shape, 0) * 2.5;
    fprintf(out,
            PAT_HEADER "  Time%% |       Time |       Imb. |  Imb. |      Calls | Function\n"
                       "        |            |       Time | Time%% |            |  PE\n\n"
                       " 100.0%% | %10.6f |         -- |    -- | %8u.0 | Total\n|" RULE,
            shape->ranks, total, CALLS * shape->functions);
    for (uint32_t part = shape->functions; part-- > 0;) {
        fprintf(out, "| %5.1f%% | %10.6f | %10.6f | 37.5%% | %8d.0 | part%u\n||" RULE,
                100 * mean_of(part) / total, mean_of(part), seconds_of(part, 3) - mean_of(part),
                CALLS, part);
        /* The slowest ranks come first. */
        for (uint32_t remainder = 4; remainder-- > 0;) {
            char cells[96];
            snprintf(cells, sizeof cells, "|| %4.1f%% | %10.6f |         -- |    -- | %8d.0 |",
                     100 * seconds_of(part, remainder) / total, seconds_of(part, remainder), CALLS);
            for (uint32_t rank = remainder; rank < shape->ranks; rank += 4)
                fprintf(out, "%s pe.%u\n", cells, rank);
        }
        fputs("||==========================================================\n", out);
    }
    fputs("|===========================================================\n\n" PAT_END, out);
}

static void put_pat_report_csv(FILE *out, const struct shape *shape)
{
    double total = total_of(shape, 0) * 2.5;
    fprintf(out,
            PAT_HEADER "Level,Time%%,Time,Imb..Time,Imb..Time%%,Calls,Function/"
                       "PE\n0,100.0%%,%f,--,--,%u.0,Total\n",
            shape->ranks, total, CALLS * shape->functions);
    for (uint32_t part = shape->functions; part-- > 0;) {
        fprintf(out, "1,%.1f%%,%f,%f,37.5%%,%d.0,part%u\n", 100 * mean_of(part) / total,
                mean_of(part), seconds_of(part, 3) - mean_of(part), CALLS, part);
        for (uint32_t remainder = 4; remainder-- > 0;) {
            char cells[96];
            snprintf(cells, sizeof cells, "2,%.1f%%,%f,--,--,%d.0,part%u",
                     100 * seconds_of(part, remainder) / total, seconds_of(part, remainder), CALLS,
                     part);
            for (uint32_t rank = remainder; rank < shape->ranks; rank += 4)
                fprintf(out, "%s/pe.%u\n", cells, rank);
        }
    }
    fputs("\n" PAT_END, out);
}

/* Each part is an MPI call with one site. */
static void put_mpip(FILE *out, const struct shape *shape)
{
    fputs("@ mpiP\n@ Command : synthetic\n@ Version                  : 3.5.0\n\n" RULE
          "@--- MPI Time (seconds) ---\n" RULE "Task    AppTime    MPITime     MPI%\n",
          out);
    for (uint32_t rank = 0; rank < shape->ranks; rank++)
        fprintf(out, "%4u %10g %10g %8.2f\n", rank, 100.0, total_of(shape, rank),
                total_of(shape, rank));
    fprintf(out,
            RULE "@--- Callsites: %u ---\n" RULE
                 " ID Lev File/Address        Line Parent_Funct                 MPI_Call\n",
            shape->functions);
    for (uint32_t part = 0; part < shape->functions; part++)
        fprintf(out, "%3u   0 main.c %17u main                         part%u\n", part + 1,
                part + 1, part);
    fprintf(out,
            RULE "@--- Callsite Time statistics (all, milliseconds): %u ---\n" RULE
                 "Name              Site Rank  Count      Max     Mean      Min   App%%   MPI%%\n",
            shape->functions * shape->ranks);
    for (uint32_t part = 0; part < shape->functions; part++) {
        for (uint32_t rank = 0; rank < shape->ranks; rank++) {
            uint32_t each = (part + 1) * (rank % 4 + 1);
            fprintf(out, "part%-13u %4u %4u %6d %8u %8u %8u   1.00   1.00\n", part, part + 1, rank,
                    1, each, each, each);
        }
        fprintf(out, "part%-13u %4u    * %6u %8u %8g %8u   1.00   1.00\n\n", part, part + 1,
                shape->ranks, 4 * (part + 1), 1000 * mean_of(part), part + 1);
    }
    fputs(RULE "@--- End of Report ---\n" RULE, out);
}

static void add_ftimings(struct buffer *report, const struct shape *shape, uint32_t rank)
{
    double total = total_of(shape, rank);
    buffer_format(report,
                  " /= Group                                              [s]     fraction\n"
                  " |                                            ============ ============\n"
                  " |_ %-40s  %12.6f %12.3f\n   |_ %-40s  %12.6f %12.3f\n",
                  "[Root]", total, 1.0, "(own)", 0.0, 0.0);
    for (uint32_t part = 0; part < shape->functions; part++)
        buffer_format(report, "   |_ part%-36u  %12.6f %12.3f\n", part, seconds_of(part, rank),
                      seconds_of(part, rank) / total);
}

static void add_perflib(struct buffer *report, const struct shape *shape, uint32_t rank)
{
    buffer_add(report,
               "Inclusive Exclusive\nSubroutine #calls Time(s) % MFlops Time(s) % MFlops\n" RULE);
    for (uint32_t part = 0; part < shape->functions; part++) {
        double seconds = seconds_of(part, rank), percent = 100 * seconds / total_of(shape, rank);
        buffer_format(report, "part%-6u %6d %9.3f %5.1f %9.3f %9.3f %5.1f %9.3f\n", part, CALLS,
                      seconds, percent, 1 / seconds, seconds, percent, 1 / seconds);
    }
    buffer_add(report, "Size of data segment used by the program: 89.12 MB\n");
}

/* Every fourth rank's report is the same. */
static void put_each_rank(FILE *out, const struct shape *shape,
                          void (*add_report)(struct buffer *, const struct shape *, uint32_t))
{
    struct buffer reports[4] = {{0}};
    for (uint32_t rank = 0; rank < COUNT_OF(reports); rank++)
        add_report(&reports[rank], shape, rank);
    for (uint32_t rank = 0; rank < shape->ranks; rank++)
        fputs(reports[rank % 4].data, out);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        free(reports[i].data);
}

/* As `srun --label strace -c` leaves it, with the one system call part0. */
static void put_labelled_log(FILE *out, const struct shape *shape)
{
    static const char dashes[] =
        "------ ----------- ----------- --------- --------- ----------------";
    for (uint32_t line = 0, bytes = 0; bytes < LOG_BYTES && !ferror(out); line++)
        bytes +=
            (uint32_t)fprintf(out, "%5u: " PROGRESS_LINE, line % shape->ranks, line / shape->ranks);
    for (uint32_t rank = 0; rank < shape->ranks; rank++) {
        fprintf(out, "%5u: %% time     seconds  usecs/call     calls    errors syscall\n", rank);
        for (int line = 0; line < 2; line++)
            fprintf(out, "%5u: %s\n%5u: 100.00 %11.6f %11.0f %9d           %s\n", rank, dashes,
                    rank, seconds_of(0, rank), 1e6 * seconds_of(0, rank) / CALLS, CALLS,
                    line ? "total" : "part0");
    }
}

static bool close_written(FILE *out)
{
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

bool is_printed_form(enum form form)
{
    return form >= FORM_PAT_REPORT;
}

bool write_printed(const struct bench_input *input, const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    if (input->form == FORM_PAT_REPORT)
        put_pat_report(out, &input->shape);
    else if (input->form == FORM_PAT_REPORT_CSV)
        put_pat_report_csv(out, &input->shape);
    else if (input->form == FORM_MPIP)
        put_mpip(out, &input->shape);
    else if (input->form == FORM_FTIMINGS)
        put_each_rank(out, &input->shape, add_ftimings);
    else if (input->form == FORM_PERFLIB)
        put_each_rank(out, &input->shape, add_perflib);
    else
        put_labelled_log(out, &input->shape);
    return close_written(out);
}

bool write_old_logs(const char *directory)
{
    struct buffer text = {0};
    for (uint32_t step = 0; text.length < OLD_LOG_BYTES; step++)
        buffer_format(&text, PROGRESS_LINE, step);
    bool written = true;
    for (int i = 1; written && i <= OLD_LOGS; i++) {
        char *path = xformat("%s/slurm-%d.out", directory, 1000 + i);
        FILE *out = fopen(path, "w");
        free(path);
        if (out)
            fputs(text.data, out);
        written = out && close_written(out);
    }
    free(text.data);
    return written;
}

bool expect_of_printed(const struct bench_input *input, const char *name, double *mean, double *max)
{
    const char *number = after_prefix(name, input->form == FORM_MPIP ? "MPI_part" : "part");
    int32_t part;
    if (!number || !parse_index(number, &part))
        return false;
    *mean = mean_of((uint32_t)part);
    *max = seconds_of((uint32_t)part, 3);
    return true;
}
