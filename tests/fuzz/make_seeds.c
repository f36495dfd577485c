/* make_seeds OUT DIRECTORY...: turns each report under the directories, and a run from each writer,
 * into bundles in OUT/READER. Prints the name of every reader. */
#include "fuzz/bundle.h"
#include "load/catalog.h"
#include "unit/properties/random_run.h"
#include "writers/ap2_writer.h"
#include "writers/cube_writer.h"
#include "writers/stack_writer.h"

#include <dlfcn.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES_OF_RUN = 3, LARGEST_SEED = 64 << 10 };

struct seeds {
    const char *directory;
    unsigned count;
    struct arena arena;
};

static const char *name_of(struct seeds *seeds, const struct reader *reader)
{
    Dl_info symbol;
    if (!dladdr(reader, &symbol) || !symbol.dli_sname)
        abort();
    return arena_copy(&seeds->arena, symbol.dli_sname,
                      strlen(symbol.dli_sname) - strlen("_reader"));
}

static FTS *start_walk(const char *root)
{
    return fts_open((char *const[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

static void pack_tree(struct buffer *bundle, const char *root, bool raw)
{
    FTS *walk = start_walk(root);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            bundle_pack(bundle, entry->fts_path, entry->fts_path + (base_name(root) - root), raw);
    fts_close(walk);
}

static void write_seed(struct seeds *seeds, const struct run *run, bool raw)
{
    struct buffer bundle = {0};
    for (size_t i = 0; i < run->files.count && i < MOST_FILES_OF_RUN; i++) {
        const char *path = run->files.items[i]->path;
        /* An OTF2 anchor is nothing without the files beside it. */
        if (ends_with(path, ".otf2"))
            path = arena_copy(&seeds->arena, path, (size_t)(base_name(path) - path - 1));
        pack_tree(&bundle, path, raw);
    }
    const char *path = arena_format(&seeds->arena, "%s/%s/%u", seeds->directory,
                                    name_of(seeds, run->reader), seeds->count++);
    FILE *file = bundle.length <= LARGEST_SEED ? fopen(path, "wb") : NULL;
    if (file) {
        fwrite(buffer_text(&bundle), 1, bundle.length, file);
        fclose(file);
    }
    free(bundle.data);
}

static void add_runs(struct seeds *seeds, const char *path, bool is_directory)
{
    struct error error = {0};
    struct load_request request = {.paths = &path, .path_count = 1};
    struct catalog *catalog = catalog_scan(&request, NULL, &error);
    for (size_t i = 0; catalog && i < catalog->runs.count; i++) {
        const struct run *run = catalog->runs.items[i];
        if (is_directory && run->files.count == 1 && !same_text(run->files.items[0]->path, path))
            continue;
        write_seed(seeds, run, false);
        write_seed(seeds, run, true);
    }
    catalog_free(catalog);
}

static void add_directory(struct seeds *seeds, const char *root)
{
    FTS *walk = start_walk(root);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            add_runs(seeds, entry->fts_path, entry->fts_info == FTS_D);
    fts_close(walk);
}

static const char *place(struct seeds *seeds, const char *name)
{
    return arena_format(&seeds->arena, "%s/written/%s", seeds->directory, name);
}

static bool add_written(struct seeds *seeds)
{
    struct random_run made;
    random_run_make(&made, 1, (struct run_size){.ranks = 3, .threads = 2, .paths = 8});
    const struct synthetic_run *run = &made.run;
    const struct cube_options odd = {.big_endian = true, .omit_zero_rows = true};
    const struct stack_options with_lines = {.with_lines = true};
    mkdir(place(seeds, ""), 0777);
    bool ok = write_ap2_directory(run, place(seeds, "experiment")) &&
              write_cubex(run, place(seeds, "plain.cubex"), NULL) &&
              write_cubex(run, place(seeds, "odd.cubex"), &odd) &&
              write_folded(run, 0, place(seeds, "stacks.0.folded"), &with_lines) &&
              write_folded(run, 1, place(seeds, "stacks.1.folded"), &with_lines) &&
              write_perf_script(run, 0, place(seeds, "perf.0.txt"), &with_lines) &&
              write_perf_script(run, 1, place(seeds, "perf.1.txt"), &with_lines);
    random_run_free(&made);
    add_directory(seeds, place(seeds, ""));
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: make_seeds OUT DIRECTORY...\n", stderr);
        return 2;
    }
    struct seeds seeds = {.directory = argv[1]};
    mkdir(seeds.directory, 0777);
    for (const struct reader *const *reader = all_readers(); *reader; reader++) {
        const char *name = name_of(&seeds, *reader);
        mkdir(arena_format(&seeds.arena, "%s/%s", seeds.directory, name), 0777);
        puts(name);
    }
    bool ok = add_written(&seeds);
    for (int i = 2; i < argc; i++)
        add_directory(&seeds, argv[i]);
    arena_free(&seeds.arena);
    return ok ? 0 : 1;
}
