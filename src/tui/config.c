#include "tui/config.h"

#include "prentice/file.h"
#include "prentice/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONFIG_VERSION = 1, MAX_CONFIG_BYTES = 1 << 20 };

char *config_find(const char *name)
{
    const char *base = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char *path = NULL;
    if (base && *base == '/')
        path = xformat("%s/prentice/%s", base, name);
    else if (home && *home)
        path = xformat("%s/.config/prentice/%s", home, name);
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool check_top_level(const cJSON *root, const char *origin, const char *section,
                            struct error *error)
{
    if (!cJSON_IsObject(root))
        return fail(error, "%s: expected an object with \"version\" and \"%s\"", origin, section);
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(root, "version");
    if (!cJSON_IsNumber(version) || version->valuedouble != CONFIG_VERSION)
        return fail(error, "%s: \"version\" must be %d", origin, CONFIG_VERSION);
    for (const cJSON *item = root->child; item; item = item->next)
        if (!same_text(item->string, "version") && !same_text(item->string, section))
            return fail(error, "%s: unknown key \"%s\"; expected \"%s\"", origin, item->string,
                        section);
    if (!cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(root, section)))
        return fail(error, "%s: \"%s\" must be an object", origin, section);
    return true;
}

cJSON *config_parse(const char *text, const char *origin, const char *section, struct error *error)
{
    const char *end = text;
    cJSON *root = cJSON_ParseWithOpts(text, &end, true);
    if (!root) {
        int line = 1;
        for (const char *at = text; at < end; at++)
            line += *at == '\n';
        fail(error, "%s:%d: not valid JSON", origin, line);
        return NULL;
    }
    cJSON *content = check_top_level(root, origin, section, error)
                         ? cJSON_DetachItemFromObjectCaseSensitive(root, section)
                         : NULL;
    cJSON_Delete(root);
    return content;
}

static char *read_small_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_CONFIG_BYTES)
        return NULL;
    char *text = xcalloc((size_t)status.st_size + 1, 1);
    if (file_read_at(fd, text, (size_t)status.st_size, 0))
        return text;
    free(text);
    return NULL;
}

cJSON *config_read(const char *path, const char *section, struct error *error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        fail(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = read_small_file(fd);
    close(fd);
    if (!text) {
        fail(error, "%s: not a readable file of at most 1 MiB", path);
        return NULL;
    }
    cJSON *content = config_parse(text, path, section, error);
    free(text);
    return content;
}
