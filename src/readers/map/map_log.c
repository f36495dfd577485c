/* Linaro MAP: a job log, which only says where the .map file is. */
#include "prentice/reader.h"
#include "prentice/text.h"

#include <string.h>

static const char announcement[] = "MAP generated ";

static enum match probe(const struct probe *probe)
{
    const char *line = strstr(probe->text, announcement);
    return line && strstr(line, ".map\n") ? MATCH_WEAK : MATCH_NONE;
}

static bool point_to_profile(struct reading *reading)
{
    for (const char *line; (line = input_line(reading->input));) {
        const char *at = strstr(line, announcement);
        if (at && ends_with(at, ".map"))
            return input_error(reading->input, "this is the log of a MAP run; open its profile: %s",
                               at + strlen(announcement));
    }
    return input_error(reading->input, "not a result of MAP; open the .map file that it wrote");
}

const struct reader map_log_reader = {
    .format = "map",
    .tool = "Linaro MAP",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .probe = probe,
    .read = point_to_profile,
};
