#ifndef READERS_OTF2_ARCHIVE_H
#define READERS_OTF2_ARCHIVE_H

#include "prentice/reader.h"

/* `anchor` ends in ".otf2". */
bool otf2_read_archive(struct reading *reading, const char *anchor);

#endif
