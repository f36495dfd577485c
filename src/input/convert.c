#include "prentice/convert.h"

#include "input/child.h"
#include "input/input.h"

#include <stdlib.h>
#include <unistd.h>

bool convert_available(const char *program)
{
    char *path = find_program(program);
    bool found = path != NULL;
    free(path);
    return found;
}

char *convert_path_argument(const char *path)
{
    if (path[0] == '/')
        return xstrdup(path);
    char *directory = getcwd(NULL, 0);
    char *absolute = xformat("%s/%s", directory ? directory : ".", path);
    free(directory);
    return absolute;
}

struct child *convert_start(const struct converter *converter, const char *name,
                            struct error *error)
{
    struct child *child = child_new(converter, name, error);
    if (child && child_start(child, error))
        return child;
    child_free(child);
    return NULL;
}

struct input *convert_output(struct child *child, struct progress *progress, struct error *error)
{
    return input_from_byte_source(child_name(child), NULL,
                                  (struct byte_source){.fd = -1, .child = child}, progress, error);
}

void convert_stop(struct child *child)
{
    child_free(child);
}

struct input *convert_stream(const char *const *arguments, const char *name,
                             struct progress *progress, struct error *error)
{
    struct child *child = convert_start(&(struct converter){.arguments = arguments}, name, error);
    return child ? convert_output(child, progress, error) : NULL;
}

struct input *convert_to_file(const char *const *arguments, const char *output, const char *name,
                              struct progress *progress, struct error *error)
{
    struct child *child = convert_start(&(struct converter){.arguments = arguments}, name, error);
    if (!child)
        return NULL;
    char ignored[4096];
    while (child_read(child, ignored, sizeof ignored, progress, error) == sizeof ignored)
        continue;

    char *path = xformat("%s/%s", child_directory(child), output);
    if (error->kind == ERROR_NONE && access(path, F_OK) != 0)
        child_fail(child, "wrote no output", error);
    struct byte_source byte_source = {.fd = -1};
    bool ok =
        error->kind == ERROR_NONE && byte_source_open(&byte_source, path, name, progress, error);
    byte_source.child = child;
    struct input *input =
        ok ? input_from_byte_source(name, path, byte_source, progress, error) : NULL;
    if (!ok)
        byte_source_close(&byte_source);
    free(path);
    return input;
}
