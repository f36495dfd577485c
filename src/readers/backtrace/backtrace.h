/* The debuggers whose one file covers a whole job. */
#ifndef READERS_BACKTRACE_H
#define READERS_BACKTRACE_H

#include "prentice/reader.h"
#include "readers/common/stacks.h"

struct dialect {
    const char *tool;
    /* Whether the line, without its indentation, shows this dialect. It ends in \n or NUL. */
    bool (*recognises)(const char *line);
    bool (*read)(struct reading *reading);
};

extern const struct dialect gdb4hpc_dialect, ddt_html_dialect, ddt_text_dialect, totalview_dialect;

/* Takes "#12  " and perhaps "0x4005d0 in " off a frame; null if the text does not start so. */
const char *gdb_scan_level(const char *text, uint64_t *level);
/* Whether the command prints one frame, which is no stack. */
bool gdb_selects_frame(const char *command);

#endif
