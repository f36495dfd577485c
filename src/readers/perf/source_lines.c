#include "readers/perf/source_lines.h"

#include "prentice/convert.h"
#include "prentice/text.h"
#include "readers/common/cpp_names.h"
#include "readers/perf/elf_file.h"
#include "readers/perf/perf.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Login nodes limit a user's processes. Few programs spend time in more modules than this. */
enum { MOST_ADDR2LINES = 32 };

struct module {
    char *binary; /* the file to ask about; null if there is none, or asking has failed */
    struct elf_file elf;
    struct map answer_by_offset;
    struct child *addr2line; /* null unless it is running */
    uint64_t last_asked;
};

/* A stretch of `positions`. */
struct answer {
    size_t first, count;
};

struct source_lines {
    struct profile *profile;
    struct progress *progress;
    char *recording;         /* an absolute path */
    struct buffer build_ids; /* what `perf buildid-list` prints for it; empty until needed */
    const char *build_id_cache;
    VEC(struct module) modules;
    struct map module_by_path;
    VEC(struct answer) answers;
    VEC(struct source_position) positions;
    uint64_t questions;
};

struct source_lines *source_lines_new(struct profile *profile, struct progress *progress,
                                      const char *build_id_cache)
{
    struct source_lines *lines = xcalloc(1, sizeof *lines);
    lines->profile = profile;
    lines->progress = progress;
    lines->build_id_cache = build_id_cache;
    return lines;
}

void source_lines_set_recording(struct source_lines *lines, const char *path)
{
    free(lines->recording);
    lines->recording = convert_path_argument(path);
    buffer_clear(&lines->build_ids);
}

/* Which build of the module was recorded, from a line "ID PATH". Empty if perf did not note it. */
static void find_recorded_build_id(struct source_lines *lines, const char *path, char *id,
                                   size_t size)
{
    if (!lines->build_ids.length) {
        const char *const arguments[] = {"perf", "buildid-list",   "-f",
                                         "-i",   lines->recording, NULL};
        buffer_add_char(&lines->build_ids, '\n');
        perf_capture(arguments, lines->progress, &lines->build_ids);
    }
    *id = '\0';
    for (const char *at = lines->build_ids.data; (at = strchr(at, '\n'));) {
        at++;
        size_t digits = strspn(at, "0123456789abcdef");
        const char *rest = after_prefix(at + digits + strspn(at + digits, " "), path);
        if (digits && rest && *rest == '\n')
            snprintf(id, size, "%.*s", (int)digits, at);
    }
}

/* Older versions of perf fill a short id up with zeros. */
static bool is_build(const struct elf_file *elf, const char *recorded_id)
{
    const char *rest = after_prefix(recorded_id, elf->build_id);
    return rest && !rest[strspn(rest, "0")];
}

/* A program that was rebuilt since the run has other lines at the same addresses. `perf record`
 * keeps a copy of the one that ran, and that is also where perf takes its symbols from. */
static struct module find_binary(struct source_lines *lines, const char *path)
{
    struct module module = {0};
    char id[sizeof module.elf.build_id];
    find_recorded_build_id(lines, path, id, sizeof id);
    /* Without a recorded id, perf too takes the file on trust. */
    if (elf_file_read(path, &module.elf) && (!*id || is_build(&module.elf, id))) {
        module.binary = xstrdup(path);
        return module;
    }
    elf_file_free(&module.elf);
    if (strlen(id) <= 2)
        return module;
    char *copy = xformat("%s/.build-id/%.2s/%s/elf", lines->build_id_cache, id, id + 2);
    if (elf_file_read(copy, &module.elf))
        module.binary = copy;
    else
        free(copy);
    return module;
}

static struct module *module_at(struct source_lines *lines, const char *path)
{
    uint32_t id = map_get(&lines->module_by_path, (uintptr_t)path);
    if (id == NO_ID) {
        struct module module = find_binary(lines, path);
        id = (uint32_t)lines->modules.count;
        vec_push(&lines->modules, module);
        map_put(&lines->module_by_path, (uintptr_t)path, id);
    }
    return &lines->modules.items[id];
}

static void stop_addr2line(struct module *module)
{
    convert_stop(module->addr2line);
    module->addr2line = NULL;
}

static void make_room_for_addr2line(struct source_lines *lines)
{
    struct module *idlest = NULL;
    size_t running = 0;
    for (size_t i = 0; i < lines->modules.count; i++) {
        struct module *module = &lines->modules.items[i];
        running += module->addr2line != NULL;
        if (module->addr2line && (!idlest || module->last_asked < idlest->last_asked))
            idlest = module;
    }
    if (idlest && running >= MOST_ADDR2LINES)
        stop_addr2line(idlest);
}

/* The name as perf would print it, so that inlined and real copies are one function. */
static const char *function_name(struct profile *profile, const char *symbol)
{
    if (same_text(symbol, "??"))
        return NULL;
    char *readable = demangle(symbol);
    if (!readable)
        return profile_string(profile, symbol);
    const char *clone;
    readable[cpp_name_without_arguments(readable, &clone)] = '\0';
    const char *name = profile_string(profile, cpp_name_without_return_type(readable));
    free(readable);
    return name;
}

/* addr2line answers with the address, and then two lines for each function at it:
 *
 *     0x00000000000013bc
 *     flux
 *     /src/wave.c:11
 *     relax
 *     /src/wave.c:18
 *
 * Nothing marks the end, so the question is put twice: the second answer's first line ends the
 * first answer, and its other lines are passed over at the next question. */
static void ask(struct source_lines *lines, struct child *addr2line, uint64_t address,
                struct error *error)
{
    char question[64];
    snprintf(question, sizeof question, "0x%" PRIx64 "\n0x%" PRIx64 "\n", address, address);
    convert_tell(addr2line, question);
    char *line;
    do
        line = convert_next_line(addr2line, lines->progress, error);
    while (line && !starts_with(line, "0x"));

    while (line && (line = convert_next_line(addr2line, lines->progress, error)) &&
           !starts_with(line, "0x")) {
        struct source_position position = {.function = function_name(lines->profile, line)};
        line = convert_next_line(addr2line, lines->progress, error);
        if (line && perf_source_position(line, &position.file, &position.line))
            position.file = profile_string(lines->profile, position.file);
        vec_push(&lines->positions, position);
    }
    if (!line)
        fail(error, "`addr2line` ended without an answer");
}

static struct answer look_up(struct source_lines *lines, struct module *module, uint64_t offset)
{
    struct answer answer = {.first = lines->positions.count};
    uint64_t address;
    if (!module->binary || !elf_file_address(&module->elf, offset, &address))
        return answer;
    struct error error = {0};
    if (!module->addr2line) {
        make_room_for_addr2line(lines);
        const char *const arguments[] = {"addr2line", "-a", "-f", "-i", "-e", module->binary, NULL};
        const struct converter converter = {.arguments = arguments, .takes_questions = true};
        module->addr2line = convert_start(&converter, module->binary, &error);
    }
    module->last_asked = ++lines->questions;
    if (module->addr2line)
        ask(lines, module->addr2line, address, &error);
    if (error.kind == ERROR_NONE) {
        answer.count = lines->positions.count - answer.first;
        return answer;
    }
    profile_warn(lines->profile, "source lines of %s are missing: %s", base_name(module->binary),
                 error.message);
    stop_addr2line(module);
    free(module->binary);
    module->binary = NULL;
    return answer;
}

struct source_positions source_lines_find(struct source_lines *lines, const char *module_path,
                                          uint64_t offset)
{
    struct module *module = module_at(lines, module_path);
    uint32_t id = map_get(&module->answer_by_offset, offset);
    if (id == NO_ID) {
        struct answer answer = look_up(lines, module, offset);
        id = (uint32_t)lines->answers.count;
        vec_push(&lines->answers, answer);
        map_put(&module->answer_by_offset, offset, id);
    }
    struct answer answer = lines->answers.items[id];
    if (!answer.count)
        return (struct source_positions){0};
    return (struct source_positions){lines->positions.items + answer.first, answer.count};
}

void source_lines_free(struct source_lines *lines)
{
    if (!lines)
        return;
    for (size_t i = 0; i < lines->modules.count; i++) {
        struct module *module = &lines->modules.items[i];
        stop_addr2line(module);
        free(module->binary);
        elf_file_free(&module->elf);
        map_free(&module->answer_by_offset);
    }
    free(lines->modules.items);
    map_free(&lines->module_by_path);
    free(lines->answers.items);
    free(lines->positions.items);
    free(lines->build_ids.data);
    free(lines->recording);
    free(lines);
}
