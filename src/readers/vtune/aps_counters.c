/* The files in the `hwmetrics` folder of an APS result. APS has VTune write a summary of each
 * rank's hardware counters there, so one of them looks like the summary of a whole run. Each
 * summary follows the command that made it:
 *
 *     /opt/intel/vtune/bin64/vtune -R summary -r aps_result/hwmetrics/results.node1,0.* -q ...
 */
#include "report.h"

#include "readers/common/probe_lines.h"

#include <string.h>

static bool is_command_of_aps(char *line)
{
    return strstr(line, " -R summary -r ") && strstr(line, "hwmetrics/results.");
}

bool vtune_is_part_of_aps(const struct probe *probe)
{
    return probe_has_line(probe, "hwmetrics/", is_command_of_aps);
}

static enum match probe(const struct probe *probe)
{
    return vtune_is_part_of_aps(probe) ? MATCH_SURE : MATCH_NONE;
}

static bool refuse(struct reading *reading)
{
    return fail(reading->error,
                "%s is a part of an APS result, with the hardware counters of single ranks. Open "
                "the result's directory, which is above hwmetrics; for the counters, run "
                "`aps-report -s DIR > aps.txt` and open aps.txt",
                input_name(reading->input));
}

const struct reader aps_counters_reader = {
    .format = "aps",
    .tool = "APS",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe,
    .read = refuse,
};
