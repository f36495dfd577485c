/* The ranks' rows of a huge table, kept in a temporary file.
 *
 * With `-s pe=ALL` each function has a row for every rank, which makes millions. Such rows have no
 * children, and are only ever read in order. So once a table is large, those that follow another
 * rank's row are written out as text: the name and the cells, each ending in a null byte. */
#include "prentice/bounds.h"
#include "prentice/file.h"
#include "prentice/text.h"
#include "text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_IN_MEMORY = 50000, FILE_BUFFER_BYTES = 256 << 10 };

struct pat_spill {
    FILE *file;
    char buffer[FILE_BUFFER_BYTES];
};

static bool is_rank_name(const char *name, int32_t *rank)
{
    const char *number = after_prefix(name, "pe.");
    return number && parse_index(number, rank) && *rank < MAX_RANKS;
}

static bool may_spill(const struct pat_table *table, size_t depth, const char *name)
{
    if (table->rows.count < MOST_ROWS_IN_MEMORY || depth != table->levels.count ||
        pat_has_counter_columns(table))
        return false;
    const struct pat_row *last = &table->rows.items[table->rows.count - 1];
    int32_t rank;
    if (last->level != LEVEL_PE || last->depth != depth || last->thread != ALL_THREADS ||
        last->parent == NO_ID || !is_rank_name(name, &rank))
        return false;
    enum level above = table->rows.items[last->parent].level;
    return above == LEVEL_FUNCTION || above == LEVEL_LINE;
}

static bool open_spill(struct pat_table *table)
{
    int fd = file_temporary(&(struct error){0});
    if (fd < 0)
        return false;
    table->spill = xmalloc(sizeof *table->spill);
    table->spill->file = fdopen(fd, "w+");
    if (!table->spill->file)
        memory_exhausted();
    setvbuf(table->spill->file, table->spill->buffer, _IOFBF, FILE_BUFFER_BYTES);
    return true;
}

bool pat_spill_row(struct pat_table *table, size_t depth, const char *name,
                   const struct fields *cells)
{
    if (!may_spill(table, depth, name) || (!table->spill && !open_spill(table)))
        return false;
    FILE *file = table->spill->file;
    fputs_unlocked(name, file);
    for (size_t i = 0; i < table->columns.count; i++) {
        putc_unlocked('\0', file);
        if (!same_text(fields_at(cells, i), "--"))
            fputs_unlocked(fields_at(cells, i), file);
    }
    putc_unlocked('\n', file);
    table->rows.items[table->rows.count - 1].spilled_after++;
    return true;
}

bool pat_check_spill(const struct pat_table *table, struct error *error)
{
    if (!table->spill || (fflush(table->spill->file) == 0 && !ferror(table->spill->file)))
        return true;
    return fail(error,
                "cannot use a temporary file in %s; set TMPDIR to a directory with more room",
                file_temporary_directory());
}

void pat_close_spill(struct pat_table *table)
{
    if (table->spill)
        fclose(table->spill->file);
    free(table->spill);
}

/* Null on failure, which pat_check_spill() then reports. */
static const struct pat_row *read_spilled_row(struct pat_cursor *cursor)
{
    const struct pat_table *table = cursor->table;
    ssize_t length = getline(&cursor->line, &cursor->line_capacity, table->spill->file);
    if (length <= 0)
        return NULL;
    const char *end = cursor->line + length - 1, *cell = cursor->line;
    cursor->line[length - 1] = '\0';
    if (!cursor->cells)
        cursor->cells = xcalloc(table->columns.count, sizeof *cursor->cells);
    for (size_t i = 0; i < table->columns.count; i++) {
        cell += strlen(cell);
        cell += cell < end;
        cursor->cells[i] = *cell ? cell : NULL;
    }
    cursor->spilled = table->rows.items[cursor->next - 1];
    cursor->spilled.name = cursor->line;
    cursor->spilled.cells = cursor->cells;
    is_rank_name(cursor->line, &cursor->spilled.rank);
    return &cursor->spilled;
}

const struct pat_row *pat_next_row(struct pat_cursor *cursor)
{
    const struct pat_table *table = cursor->table;
    const struct pat_row *row = NULL;
    if (cursor->next == 0 && table->spill)
        fseek(table->spill->file, 0, SEEK_SET);
    if (table->spill && cursor->spilled_left) {
        cursor->spilled_left--;
        cursor->index = NO_ID;
        row = read_spilled_row(cursor);
    } else if (cursor->next < table->rows.count) {
        cursor->index = cursor->next++;
        row = &table->rows.items[cursor->index];
        cursor->spilled_left = row->spilled_after;
    }
    if (!row) {
        free(cursor->line);
        free(cursor->cells);
    }
    return row;
}
