#include "bench/recordings.h"

#include "bench/timing.h"
#include "prentice/fields.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The headers give it the debug information of a real C++ program. Each of the two functions that
 * are checked is one line, so all its samples must be found on that line. */
static const char program[] =
    "#include <iostream>\n"
    "#include <map>\n"
    "#include <string>\n"
    "volatile double sum;\n"
    "__attribute__((noinline)) void relax() { for (int i = 0; i < 6000000; i++) sum = sum + i; }\n"
    "__attribute__((noinline)) void scale() { for (int i = 0; i < 3000000; i++) sum = sum / 1.01 + "
    "1; }\n"
    "int main() {\n"
    "    std::map<std::string, int> cells;\n"
    "    for (int i = 0; i < 40000; i++) cells[std::to_string(i * 7919 % 10007)]++;\n"
    "    relax();\n"
    "    scale();\n"
    "    std::cout << cells.size() << '\\n';\n"
    "}\n";

static const struct {
    const char *name;
    double line;
} checked_functions[] = {{"relax", 5}, {"scale", 6}};

/* With -g, plain perf script reads no debug information, which makes it the hardest to match. The
 * directory gets its name last, so that one which is there is whole. */
static const char record_all[] =
    "set -e; printf %s \"$1\" >recorded.cpp\n"
    "c++ -O2 -g -fno-omit-frame-pointer -o recorded recorded.cpp\n"
    "addr2line --version; rm -rf unfinished; mkdir unfinished\n"
    "for rank in $(seq 0 $(($2 - 1))); do\n"
    "    perf record -q -N --no-bpf-event -e cpu-clock:u -F 4000 -g \\\n"
    "        -o unfinished/perf.data.$rank ./recorded\n"
    "done; mv unfinished " RECORDINGS;

bool provide_recordings(void)
{
    char count[16];
    snprintf(count, sizeof count, "%d", RECORDING_COUNT);
    const struct command command = {.words = {"sh", "-c", record_all, "sh", program, count}};
    struct timing timing;
    if (access(RECORDINGS, F_OK) == 0 || time_in_turn(&command, &timing, 1, 1))
        return true;
    puts("  skipped: it needs c++, addr2line, and a perf that may record here");
    return false;
}

/* A sample's own frame is the one on the line after its header. */
static double samples_in_script(const char *script, const char *function)
{
    struct error error = {0};
    struct input *input = input_open(script, NULL, &error);
    char *frame = xformat(" %s+0x", function);
    double samples = 0;
    bool after_header = false;
    for (const char *line; input && (line = input_line(input));) {
        samples += after_header && strstr(line, frame);
        after_header = *line && *line != '\t';
    }
    free(frame);
    input_close(input);
    return samples;
}

static double samples_on_line(const char *path, const char *function, double wanted_line)
{
    struct error error = {0};
    struct input *input = input_open(path, NULL, &error);
    const struct csv csv = csv_from_header("function,line");
    struct fields header = {0}, row = {0};
    double samples = UNKNOWN, line;
    if (input && csv_row(&header, input, &csv))
        while (csv_row(&row, input, &csv))
            if (same_text(fields_at(&row, fields_find(&header, "name")), function) &&
                parse_number(fields_at(&row, fields_find(&header, "line")), &line) &&
                line == wanted_line)
                parse_number(fields_at(&row, fields_find(&header, "self")), &samples);
    fields_free(&header);
    fields_free(&row);
    input_close(input);
    return samples;
}

bool check_recorded_lines(const char *csv, const char *script)
{
    for (size_t i = 0; i < COUNT_OF(checked_functions); i++) {
        const char *name = checked_functions[i].name;
        double expected = samples_in_script(script, name);
        double found = samples_on_line(csv, name, checked_functions[i].line);
        if (!(expected > 0 && found == expected)) {
            printf("the line of %s has %g samples, and perf script %g\n", name, found, expected);
            return false;
        }
    }
    return true;
}
