#include "prentice/reader.h"

extern const struct reader craypat_directory_reader __attribute__((weak));
extern const struct reader craypat_ap2_reader __attribute__((weak));
extern const struct reader craypat_xf_reader __attribute__((weak));
extern const struct reader cube_reader __attribute__((weak));
extern const struct reader cube_directory_reader __attribute__((weak));
extern const struct reader perf_data_reader __attribute__((weak));
extern const struct reader gmon_reader __attribute__((weak));
extern const struct reader nsys_database_reader __attribute__((weak));
extern const struct reader nsys_rep_reader __attribute__((weak));
extern const struct reader map_file_reader __attribute__((weak));
extern const struct reader vtune_directory_reader __attribute__((weak));
extern const struct reader advisor_directory_reader __attribute__((weak));
extern const struct reader aps_directory_reader __attribute__((weak));
extern const struct reader itac_trace_reader __attribute__((weak));
extern const struct reader pstats_binary_reader __attribute__((weak));
extern const struct reader craypat_text_reader __attribute__((weak));
extern const struct reader mpip_reader __attribute__((weak));
extern const struct reader stat_reader __attribute__((weak));
extern const struct reader callgrind_reader __attribute__((weak));
extern const struct reader nsys_summary_reader __attribute__((weak));
extern const struct reader map_csv_reader __attribute__((weak));
extern const struct reader map_json_reader __attribute__((weak));
extern const struct reader map_log_reader __attribute__((weak));
extern const struct reader perf_report_linaro_reader __attribute__((weak));
extern const struct reader vtune_report_reader __attribute__((weak));
extern const struct reader advisor_report_reader __attribute__((weak));
extern const struct reader aps_html_reader __attribute__((weak));
extern const struct reader aps_report_reader __attribute__((weak));
extern const struct reader itac_reader __attribute__((weak));
extern const struct reader likwid_mpirun_reader __attribute__((weak));
extern const struct reader likwid_timeline_reader __attribute__((weak));
extern const struct reader likwid_reader __attribute__((weak));
extern const struct reader gprof_reader __attribute__((weak));
extern const struct reader pstats_text_reader __attribute__((weak));
extern const struct reader perf_report_reader __attribute__((weak));
extern const struct reader perf_stat_reader __attribute__((weak));
extern const struct reader strace_reader __attribute__((weak));
extern const struct reader perflib_reader __attribute__((weak));
extern const struct reader perflib_xml_reader __attribute__((weak));
extern const struct reader backtrace_reader __attribute__((weak));
extern const struct reader backtrace_job_reader __attribute__((weak));
extern const struct reader perf_script_reader __attribute__((weak));
extern const struct reader folded_reader __attribute__((weak));

static const struct reader *const readers[] = {
    &craypat_directory_reader,
    &craypat_ap2_reader,
    &craypat_xf_reader,
    &cube_reader,
    &cube_directory_reader,
    &perf_data_reader,
    &gmon_reader,
    &nsys_database_reader,
    &nsys_rep_reader,
    &map_file_reader,
    &vtune_directory_reader,
    &advisor_directory_reader,
    &aps_directory_reader,
    &itac_trace_reader,
    &pstats_binary_reader,
    &craypat_text_reader,
    &mpip_reader,
    &stat_reader,
    &callgrind_reader,
    &nsys_summary_reader,
    &map_csv_reader,
    &map_json_reader,
    &map_log_reader,
    &perf_report_linaro_reader,
    &vtune_report_reader,
    &advisor_report_reader,
    &aps_html_reader,
    &aps_report_reader,
    &itac_reader,
    &likwid_mpirun_reader,
    &likwid_timeline_reader,
    &likwid_reader,
    &gprof_reader,
    &pstats_text_reader,
    &perf_report_reader,
    &perf_stat_reader,
    &strace_reader,
    &perflib_reader,
    &perflib_xml_reader,
    &backtrace_reader,
    &backtrace_job_reader,
    &perf_script_reader,
    &folded_reader,
};

const struct reader *const *all_readers(void)
{
    static const struct reader *built[COUNT_OF(readers) + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i])
            built[count++] = readers[i];
    return built;
}
