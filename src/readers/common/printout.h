/* All of the helpers for text reports. Prefer to include those that a file uses. */
#ifndef READERS_COMMON_PRINTOUT_H
#define READERS_COMMON_PRINTOUT_H

#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"
#include "readers/common/start_time.h"
#include "readers/common/table_rows.h"

#endif
