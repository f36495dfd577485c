#include "unit/properties/written_run.h"

#include "writers/ap2_writer.h"
#include "writers/cube_writer.h"
#include "writers/stack_writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *write_in_form(const struct synthetic_run *run, enum form form, uint64_t seed,
                          struct arena *arena)
{
    static const char *const endings[] = {".cubex", "-ap2", "-stacks"};
    const char *name = arena_format(arena, "run%u%s", (unsigned)seed, endings[form]);
    struct cube_options cube = {.compressed = seed & 1,
                                .big_endian = seed & 2,
                                .exclusive_time = seed & 4,
                                .omit_zero_rows = seed & 8};
    struct stack_options stacks = {.passes = 1 + seed % 2, .with_lines = true};
    if (form == FORM_CUBE)
        cr_assert(write_cubex(run, scratch_path(name), &cube));
    if (form == FORM_AP2)
        cr_assert(write_ap2_directory(run, scratch_path(name)));
    for (uint32_t rank = 0; form == FORM_STACKS && rank < run->ranks; rank++) {
        const char *path = scratch_path(arena_format(arena, "%s/perf.%u.txt", name, rank));
        cr_assert(write_perf_script(run, rank, path, &stacks));
    }
    return name;
}

struct outcome run_words(const char *format, ...)
{
    char *line, *rest;
    va_list values;
    va_start(values, format);
    cr_assert(vasprintf(&line, format, values) >= 0);
    va_end(values);

    VEC(const char *) arguments = {0};
    vec_push(&arguments, PRENTICE_BINARY);
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        vec_push(&arguments, word);
    vec_push(&arguments, NULL);
    struct outcome outcome = run_program(arguments.items, NULL);
    free(arguments.items);
    free(line);
    return outcome;
}
