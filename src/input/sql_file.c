/* A "VFS", in SQLite's words. It differs from the default one only in how it opens the database
 * itself; temporary files, as for sorting, remain SQLite's own. */
#include "input/sql_file.h"

#include "input/byte_source.h"
#include "prentice/file.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A page that lies less than this after the last read is taken for the next of a scan. Reading
 * the bytes between costs about as much as a further read would. */
enum { LARGEST_GAP = 32 << 10 };

/* SQLite may read a little past the end of a damaged page. */
enum { SPARE_BYTES = 256 };

struct database_file {
    sqlite3_file base;
    int fd;
    uint64_t size;
    uint64_t read_end; /* of the last read from `fd` */
    unsigned char *block;
    uint64_t block_start, block_end;
    size_t lent_pages; /* in the block, and still in use by SQLite */
};

static int close_file(sqlite3_file *base)
{
    free(((struct database_file *)base)->block);
    return SQLITE_OK;
}

static bool read_from_disk(struct database_file *file, void *bytes, size_t size, uint64_t offset)
{
    file->read_end = offset + size;
    return file_read_at(file->fd, bytes, size, offset);
}

static bool is_in_block(const struct database_file *file, size_t size, uint64_t offset)
{
    return offset >= file->block_start && offset + size <= file->block_end;
}

/* Reads a new block if a scan has reached these bytes. False if they are then not in the block. */
static bool bring_into_block(struct database_file *file, size_t size, uint64_t offset)
{
    bool follows_on = offset >= file->read_end && offset < file->read_end + LARGEST_GAP;
    if (!is_in_block(file, size, offset) && follows_on && !file->lent_pages &&
        offset < file->size) {
        size_t block_size = file->size - offset < BLOCK_BYTES ? file->size - offset : BLOCK_BYTES;
        file->block_start = file->block_end = offset;
        if (read_from_disk(file, file->block, block_size, offset))
            file->block_end += block_size;
    }
    return is_in_block(file, size, offset);
}

/* SQLite wants zeros for what lies past the end. */
static int read_file(sqlite3_file *base, void *bytes, int amount, sqlite3_int64 position)
{
    struct database_file *file = (struct database_file *)base;
    uint64_t offset = (uint64_t)position, left = offset < file->size ? file->size - offset : 0;
    size_t wanted = (size_t)amount, size = left < wanted ? left : wanted;
    if (bring_into_block(file, size, offset))
        memcpy(bytes, file->block + (offset - file->block_start), size);
    else if (!read_from_disk(file, bytes, size, offset))
        return SQLITE_IOERR_READ;
    memset((char *)bytes + size, 0, wanted - size);
    return size == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

/* Under PRAGMA mmap_size, SQLite first asks for a page in place, which saves a copy. It gets only
 * the leaves of tables: it holds other pages for all of a scan, and the block could not move on. */
static int lend_page(sqlite3_file *base, sqlite3_int64 position, int size, void **page)
{
    enum { TABLE_LEAF = 13 };
    struct database_file *file = (struct database_file *)base;
    *page = NULL;
    if (bring_into_block(file, (size_t)size, (uint64_t)position)) {
        unsigned char *bytes = file->block + ((uint64_t)position - file->block_start);
        *page = *bytes == TABLE_LEAF ? bytes : NULL;
    }
    file->lent_pages += *page != NULL;
    return SQLITE_OK;
}

static int take_page_back(sqlite3_file *base, sqlite3_int64 position, void *page)
{
    (void)position;
    ((struct database_file *)base)->lent_pages -= page != NULL;
    return SQLITE_OK;
}

static int tell_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((struct database_file *)base)->size;
    return SQLITE_OK;
}

static int grant_lock(sqlite3_file *base, int level)
{
    (void)base, (void)level;
    return SQLITE_OK;
}

static int decline_control(sqlite3_file *base, int operation, void *argument)
{
    (void)base, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int tell_traits(sqlite3_file *base)
{
    (void)base;
    return SQLITE_IOCAP_IMMUTABLE;
}

/* The others are for writing, and are never called for a read-only, immutable database. */
static const sqlite3_io_methods methods = {
    .iVersion = 3,
    .xClose = close_file,
    .xRead = read_file,
    .xFileSize = tell_size,
    .xLock = grant_lock,
    .xUnlock = grant_lock,
    .xFileControl = decline_control,
    .xDeviceCharacteristics = tell_traits,
    .xFetch = lend_page,
    .xUnfetch = take_page_back,
};

static sqlite3_vfs *default_vfs;

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags,
                     int *granted_flags)
{
    (void)vfs;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return default_vfs->xOpen(default_vfs, name, base, flags, granted_flags);
    *(struct database_file *)base = (struct database_file){
        .base.pMethods = &methods,
        .fd = (int)sqlite3_uri_int64(name, "fd", -1),
        .size = (uint64_t)sqlite3_uri_int64(name, "size", 0),
        .block = xcalloc(1, BLOCK_BYTES + SPARE_BYTES),
    };
    if (granted_flags)
        *granted_flags = flags;
    return SQLITE_OK;
}

/* The name is no path, so there is nothing to look up. */
static int keep_name(sqlite3_vfs *vfs, const char *name, int room, char *full_name)
{
    (void)vfs;
    snprintf(full_name, (size_t)room, "%s", name);
    return SQLITE_OK;
}

static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    /* Counting its memory would have SQLite's threads take one lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    default_vfs = sqlite3_vfs_find(NULL);
    if (!default_vfs)
        memory_exhausted();
    vfs = *default_vfs;
    vfs.zName = "prentice";
    vfs.xOpen = open_file;
    vfs.xFullPathname = keep_name;
    if (vfs.szOsFile < (int)sizeof(struct database_file))
        vfs.szOsFile = sizeof(struct database_file);
    sqlite3_vfs_register(&vfs, false);
}

int sql_file_open(int fd, uint64_t size, sqlite3 **database)
{
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    pthread_once(&registered, register_vfs);
    char *uri = xformat("file:report?immutable=1&fd=%d&size=%" PRIu64, fd, size);
    int code = sqlite3_open_v2(
        uri, database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, "prentice");
    free(uri);
    return code;
}
