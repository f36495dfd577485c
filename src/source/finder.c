/* Finding the file that a report's path stands for. Another file's lines beside the costs would
 * mislead, so where several fit equally well none is taken. */
#include "source/finder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CHOSEN_LEVELS = 24,
    CHOSEN_ENTRIES = 400000,
    NEARBY_LEVELS = 4,
    NEARBY_ENTRIES = 10000,
    MOST_NEARBY = 8,      /* directories of each kind */
    MOST_COMPONENTS = 24, /* of a path that are compared */
};

enum root_kind {
    ROOT_CHOSEN, /* --source-dir */
    ROOT_NEARBY, /* holds a report, or is named by one */
    ROOT_PARENT, /* holds a directory of reports: probed, but never walked */
};

struct root {
    const char *path;
    enum root_kind kind;
    bool walked;
    struct listing listing;
};

/* The best file so far, by how many of its last components are those of the recorded path. */
struct match {
    const char *path, *rival;
    size_t components;
    struct stat status;
};

struct search {
    const struct source_file *file;
    const char *unreadable, *first_rival, *second_rival;
};

struct source_finder {
    VEC(struct root) roots;
    struct map search_by_path; /* by the hash of the recorded path */
    VEC(struct search) searches;
    struct strings strings;
    struct arena files;
};

static void add_root(struct source_finder *finder, const char *path, enum root_kind kind)
{
    size_t alike = 0;
    path = strings_intern(&finder->strings, path);
    for (size_t i = 0; i < finder->roots.count; i++) {
        const struct root *root = &finder->roots.items[i];
        if (root->path == path && root->kind <= kind)
            return;
        alike += root->kind == kind;
    }
    if (kind == ROOT_CHOSEN || alike < MOST_NEARBY)
        vec_push(&finder->roots, (struct root){.path = path, .kind = kind});
}

static char *parent_of(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    size_t start = length;
    while (start && path[start - 1] != '/')
        start--;
    if (length - start <= 2 && strspn(path + start, ".") == length - start)
        return xformat("%.*s/..", (int)length, path);
    return start ? xstrndup(path, start > 1 ? start - 1 : 1) : xstrdup(".");
}

static bool has_root(const struct source_finder *finder, const char *path)
{
    for (size_t i = 0; i < finder->roots.count; i++)
        if (finder->roots.items[i].kind == ROOT_NEARBY &&
            same_text(finder->roots.items[i].path, path))
            return true;
    return false;
}

static void add_nearby(struct source_finder *finder, const char *path)
{
    struct stat status;
    char *parent = parent_of(path);
    /* Thousands of files of one directory should not cost a stat() each. */
    if (!has_root(finder, parent) && stat(path, &status) == 0) {
        const char *directory = S_ISDIR(status.st_mode) ? path : parent;
        char *above = parent_of(directory);
        add_root(finder, directory, ROOT_NEARBY);
        add_root(finder, above, ROOT_PARENT);
        free(above);
    }
    free(parent);
}

struct source_finder *source_finder_new(const char *const *chosen, size_t chosen_count,
                                        const char *const *nearby, size_t nearby_count)
{
    struct source_finder *finder = xcalloc(1, sizeof *finder);
    for (size_t i = 0; i < chosen_count; i++)
        add_root(finder, chosen[i], ROOT_CHOSEN);
    for (size_t i = 0; i < nearby_count; i++)
        add_nearby(finder, nearby[i]);
    return finder;
}

void source_finder_free(struct source_finder *finder)
{
    if (!finder)
        return;
    for (size_t i = 0; i < finder->roots.count; i++)
        listing_free(&finder->roots.items[i].listing);
    free(finder->roots.items);
    free(finder->searches.items);
    map_free(&finder->search_by_path);
    strings_free(&finder->strings);
    arena_free(&finder->files);
    free(finder);
}

/* With forward slashes, without "." and "dir/..", and without a leading "/" or "../". */
static char *tail_of(const char *path)
{
    struct buffer tail = {0};
    buffer_add(&tail, "");
    for (size_t length; *path; path += length + (path[length] != '\0')) {
        length = strcspn(path, "/\\");
        if (length == 2 && starts_with(path, "..")) {
            const char *slash = memrchr(tail.data, '/', tail.length);
            tail.length = slash ? (size_t)(slash - tail.data) : 0;
            tail.data[tail.length] = '\0';
        } else if (length > 1 || (length == 1 && *path != '.')) {
            buffer_format(&tail, "%s%.*s", tail.length ? "/" : "", (int)length, path);
        }
    }
    return tail.data;
}

/* The suffix of `tail` with one more component than `suffix`, or null. */
static const char *longer_suffix(const char *tail, const char *suffix)
{
    if (suffix == tail)
        return NULL;
    const char *slash = memrchr(tail, '/', (size_t)(suffix - 1 - tail));
    return slash ? slash + 1 : tail;
}

static void consider(struct source_finder *finder, struct match *best, const char *path,
                     const char *tail)
{
    size_t components = 0;
    for (const char *suffix = base_name(tail); suffix && path_has_suffix(path, suffix);
         suffix = longer_suffix(tail, suffix))
        components++;
    struct stat status;
    if (!components || components < best->components || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    path = strings_intern(&finder->strings, path);
    if (components > best->components)
        *best = (struct match){.path = path, .components = components, .status = status};
    else if (status.st_dev != best->status.st_dev || status.st_ino != best->status.st_ino)
        best->rival = path;
}

/* Tries each suffix directly under the root, which also reaches what a walk does not. */
static void probe(struct source_finder *finder, const struct root *root, const char *tail,
                  struct match *best)
{
    const char *suffix = base_name(tail);
    for (int i = 0; suffix && i < MOST_COMPONENTS; i++, suffix = longer_suffix(tail, suffix)) {
        char *path = xformat("%s%s%s", root->path, ends_with(root->path, "/") ? "" : "/", suffix);
        consider(finder, best, path, tail);
        free(path);
    }
}

static void look_through(struct source_finder *finder, struct root *root, const char *tail,
                         struct match *best)
{
    struct listing *listing = &root->listing;
    if (!root->walked && root->kind == ROOT_CHOSEN)
        listing_walk(listing, root->path, CHOSEN_LEVELS, CHOSEN_ENTRIES);
    else if (!root->walked && root->kind == ROOT_NEARBY)
        listing_walk(listing, root->path, NEARBY_LEVELS, NEARBY_ENTRIES);
    root->walked = true;
    for (uint32_t id = listing_first(listing, base_name(tail)); id != NO_ID;
         id = listing->files.items[id].namesake)
        consider(finder, best, listing->files.items[id].path, tail);
}

/* The file that a root holds at the whole of a relative path is no guess. */
static bool is_whole_path_under(const struct root *root, const char *tail, const char *path)
{
    const char *rest = path ? after_prefix(path, root->path) : NULL;
    return rest && same_text(rest + (*rest == '/'), tail);
}

static struct match best_match(struct source_finder *finder, const char *tail, bool chosen)
{
    struct match best = {0};
    for (size_t i = 0; i < finder->roots.count; i++) {
        struct root *root = &finder->roots.items[i];
        if ((root->kind == ROOT_CHOSEN) != chosen)
            continue;
        struct match here = {0};
        probe(finder, root, tail, &here);
        if (!here.rival && is_whole_path_under(root, tail, here.path) &&
            (chosen || strchr(tail, '/') || !best.path))
            return here;
        look_through(finder, root, tail, &here);
        /* Of equal matches under different roots, the one named first wins. */
        if (here.components > best.components)
            best = here;
    }
    return best;
}

static void read_match(struct source_finder *finder, struct match match, struct search *search)
{
    if (match.rival) {
        search->first_rival = match.path;
        search->second_rival = match.rival;
    } else if (match.path && !(search->file = source_read(match.path, &finder->files))) {
        search->unreadable = match.path;
    }
}

static struct search search_for(struct source_finder *finder, const char *recorded_path)
{
    struct search search = {0};
    struct stat status;
    char *tail = tail_of(recorded_path);
    if (*tail)
        read_match(finder, best_match(finder, tail, true), &search);
    if (!search.file && stat(recorded_path, &status) == 0)
        read_match(finder, (struct match){.path = recorded_path}, &search);
    if (!search.file && !search.first_rival && *tail)
        read_match(finder, best_match(finder, tail, false), &search);
    free(tail);
    return search;
}

const struct source_file *source_find(struct source_finder *finder, const char *recorded_path)
{
    if (!recorded_path)
        return NULL;
    recorded_path = strings_intern(&finder->strings, recorded_path);
    uint64_t key = hash_bytes(recorded_path, strlen(recorded_path));
    uint32_t id = map_get(&finder->search_by_path, key);
    if (id == NO_ID) {
        id = (uint32_t)finder->searches.count;
        struct search search = search_for(finder, recorded_path);
        vec_push(&finder->searches, search);
        map_put(&finder->search_by_path, key, id);
    }
    return finder->searches.items[id].file;
}

void source_describe_search(const struct source_finder *finder, const char *recorded_path,
                            struct buffer *out)
{
    buffer_add(out, recorded_path);
    for (size_t i = 0; i < finder->roots.count; i++) {
        const struct root *root = &finder->roots.items[i];
        if (root->kind != ROOT_PARENT)
            buffer_format(out, ", %s %s%s",
                          root->kind == ROOT_NEARBY ? "under and beside" : "under",
                          same_text(root->path, ".") ? "the current directory" : root->path,
                          root->listing.is_partial ? " (too large to search in full)" : "");
    }
    uint32_t id =
        map_get(&finder->search_by_path, hash_bytes(recorded_path, strlen(recorded_path)));
    if (id == NO_ID)
        return;
    const struct search *search = &finder->searches.items[id];
    if (search->first_rival)
        buffer_format(out, "; %s and %s fit equally well", search->first_rival,
                      search->second_rival);
    else if (search->unreadable)
        buffer_format(out, "; %s is not a readable text file of at most 16 MiB",
                      search->unreadable);
}
