/* Every reader. Among equally good matches the earlier wins: forms with a signature come first, and
 * those that are told only by their looks last. */
#include "prentice/reader.h"

/* clang-format off */
#define EACH_READER(READER) \
    READER(craypat_directory_reader) \
    READER(craypat_ap2_reader) \
    READER(craypat_xf_reader) \
    READER(cube_reader) \
    READER(otf2_reader) \
    READER(cube_directory_reader) \
    READER(perf_data_reader) \
    READER(perf_directory_reader) \
    READER(gmon_reader) \
    READER(nsys_database_reader) \
    READER(nsys_rep_reader) \
    READER(map_file_reader) \
    READER(vtune_directory_reader) \
    READER(advisor_directory_reader) \
    READER(aps_result_reader) \
    READER(aps_directory_reader) \
    READER(itac_trace_reader) \
    READER(pstats_binary_reader) \
    READER(hpctoolkit_directory_reader) \
    READER(hpctoolkit_reader) \
    READER(hpctoolkit_old_reader) \
    READER(hpctoolkit_measurements_reader) \
    READER(tau_directory_reader) \
    READER(tau_reader) \
    READER(tau_container_reader) \
    READER(caliper_reader) \
    READER(caliper_json_reader) \
    READER(chrome_reader) \
    READER(rocprof_reader) \
    READER(rocprof_closed_reader) \
    READER(darshan_log_reader) \
    READER(darshan_text_reader) \
    READER(craypat_text_reader) \
    READER(mpip_reader) \
    READER(stat_reader) \
    READER(callgrind_reader) \
    READER(callgrind_annotate_reader) \
    READER(nsys_summary_reader) \
    READER(map_csv_reader) \
    READER(map_json_reader) \
    READER(map_log_reader) \
    READER(perf_report_linaro_reader) \
    READER(ncu_reader) \
    READER(ncu_report_reader) \
    READER(aps_counters_reader) \
    READER(vtune_report_reader) \
    READER(advisor_page_reader) \
    READER(advisor_report_reader) \
    READER(aps_html_reader) \
    READER(aps_report_reader) \
    READER(itac_reader) \
    READER(likwid_mpirun_reader) \
    READER(likwid_timeline_reader) \
    READER(likwid_reader) \
    READER(gprof_reader) \
    READER(pstats_text_reader) \
    READER(perf_report_reader) \
    READER(perf_stat_reader) \
    READER(strace_reader) \
    READER(perflib_reader) \
    READER(perflib_xml_reader) \
    READER(backtrace_reader) \
    READER(backtrace_job_reader) \
    READER(perf_script_reader) \
    READER(folded_reader) \
    READER(gfortran_backtrace_reader)
/* clang-format on */

#define DECLARE(name) extern const struct reader name;
#define ADDRESS(name) &(name),

EACH_READER(DECLARE)

const struct reader *const *all_readers(void)
{
    static const struct reader *const readers[] = {EACH_READER(ADDRESS) NULL};
    return readers;
}
