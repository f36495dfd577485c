/* gmon.out holds addresses and no names, so we run gprof on it, with the executable.
 *
 * gprof accepts the wrong executable without complaint. To notice that, we compare the address at
 * which the executable's code ends with the one that gmon.out records. */
#include "gprof.h"
#include "prentice/convert.h"
#include "prentice/file.h"
#include "prentice/text.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HISTOGRAM_TAG_AT = 20, HIGH_ADDRESS_AT = 29, PAGE_BYTES = 4096, MOST_ROUNDING = 64 };

static enum match probe_gmon(const struct probe *probe)
{
    bool is_gmon = probe->size >= 8 && (!memcmp(probe->bytes, "gmon\1\0\0\0", 8) ||
                                        !memcmp(probe->bytes, "gmon\0\0\0\1", 8));
    return is_gmon ? MATCH_SURE : MATCH_NONE;
}

/* 0 unless it is a 64-bit little-endian ELF file. */
static uint64_t end_of_code(int executable)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    uint64_t end = 0;
    if (!file_read_at(executable, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!file_read_at(executable, &section, sizeof section,
                          header.e_shoff + i * sizeof section))
            return 0;
        if ((section.sh_flags & SHF_EXECINSTR) && section.sh_addr + section.sh_size > end)
            end = section.sh_addr + section.sh_size;
    }
    return end;
}

static uint64_t end_of_histogram(struct input *input)
{
    unsigned char head[HIGH_ADDRESS_AT + sizeof(uint64_t)];
    uint64_t end = 0;
    if (input_read(input, head, sizeof head) == sizeof head && head[HISTOGRAM_TAG_AT] == 0)
        memcpy(&end, head + HIGH_ADDRESS_AT, sizeof end);
    return end;
}

/* Old versions of glibc add the load address, so only the place within a page is compared. */
static bool check_executable(struct reading *reading)
{
    int executable = open(reading->executable, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (executable < 0)
        return fail(reading->error, "--exe %s: %s", reading->executable, strerror(errno));
    uint64_t code = end_of_code(executable), histogram = end_of_histogram(reading->input);
    close(executable);
    if (code && histogram && (histogram - code) % PAGE_BYTES > MOST_ROUNDING)
        profile_warn(reading->profile,
                     "%s does not look like the build that was profiled: the names may be wrong",
                     reading->executable);
    return input_rewind(reading->input);
}

static bool read_through_gprof(struct reading *reading, const char *data_path)
{
    char *executable = convert_path_argument(reading->executable);
    char *data = convert_path_argument(data_path);
    const char *arguments[] = {"gprof", "-b", executable, data, NULL};
    struct input *text =
        convert_stream(arguments, input_name(reading->input), reading->progress, reading->error);
    struct input *gmon = reading->input;
    reading->input = text;
    bool ok = text && gprof_read_text(reading);
    reading->input = gmon;
    if (text)
        input_close(text);
    free(executable);
    free(data);
    return ok;
}

static bool read_gmon(struct reading *reading)
{
    struct profile *profile = reading->profile;
    if (!reading->executable)
        return input_error(reading->input,
                           "gprof's data holds no names: add --exe with the program that wrote it");
    if (!convert_available("gprof"))
        return input_error(reading->input,
                           "gprof is not installed; where it is, run: gprof -b %s %s > gprof.txt",
                           reading->executable, reading->path);
    if (!check_executable(reading))
        return false;
    profile->title = profile_string(profile, base_name(reading->executable));
    profile_fact(profile, "run", "executable", "%s", reading->executable);
    const char *data = input_plain_path(reading->input);
    return data && read_through_gprof(reading, data);
}

const struct reader gmon_reader = {
    .format = "gprof",
    .tool = "gprof",
    .file_role = FILE_IS_PROCESS,
    .richness = 69, /* below gprof's text, which opens without --exe */
    .advice = GPROF_ADVICE,
    .probe = probe_gmon,
    .read = read_gmon,
    .finish = gprof_finish,
};
