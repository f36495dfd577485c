/* A bounded walk: a login node's file system punishes long ones. */
#include "source/finder.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Opening a directory costs about as much as reading this many entries. */
enum { DIRECTORY_COST = 20 };

struct pending {
    const char *path;
    int level;
};

struct walk {
    struct listing *listing;
    VEC(struct pending) queue;
    int most_levels;
    size_t spent, budget;
};

uint32_t listing_first(const struct listing *listing, const char *name)
{
    return map_get(&listing->by_name, hash_bytes(name, strlen(name)));
}

static bool is_directory(const struct dirent *entry, const char *path)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void take_entry(struct walk *walk, struct pending directory, const struct dirent *entry)
{
    struct listing *listing = walk->listing;
    const char *name = entry->d_name;
    const char *path = arena_format(&listing->arena, "%s%s%s", directory.path,
                                    ends_with(directory.path, "/") ? "" : "/", name);
    if (!is_directory(entry, path)) {
        vec_push(&listing->files, (struct listed_file){path, listing_first(listing, name)});
        map_put(&listing->by_name, hash_bytes(name, strlen(name)),
                (uint32_t)listing->files.count - 1);
    } else if (directory.level + 1 < walk->most_levels) {
        vec_push(&walk->queue, (struct pending){path, directory.level + 1});
    }
}

static void read_directory(struct walk *walk, struct pending directory)
{
    DIR *stream = opendir(directory.path);
    walk->spent += DIRECTORY_COST;
    if (!stream)
        return;
    for (struct dirent *entry; walk->spent++ < walk->budget && (entry = readdir(stream));)
        if (entry->d_name[0] != '.')
            take_entry(walk, directory, entry);
    closedir(stream);
}

void listing_walk(struct listing *listing, const char *root, int most_levels, size_t most_entries)
{
    struct walk walk = {.listing = listing, .most_levels = most_levels, .budget = most_entries};
    vec_push(&walk.queue, (struct pending){root, 0});
    for (size_t i = 0; i < walk.queue.count && walk.spent <= walk.budget; i++)
        read_directory(&walk, walk.queue.items[i]);
    listing->is_partial = walk.spent > walk.budget;
    free(walk.queue.items);
}

void listing_free(struct listing *listing)
{
    free(listing->files.items);
    map_free(&listing->by_name);
    arena_free(&listing->arena);
}
