/* Writes a synthetic run as a CrayPat experiment directory of a traced run. */
#ifndef PRENTICE_TESTS_AP2_WRITER_H
#define PRENTICE_TESTS_AP2_WRITER_H

#include "synthetic_run.h"

/* Makes `directory` if need be, and in it index.ap2 and one file in ap2-files for each host.
 * On failure it prints the cause. */
bool write_ap2_directory(const struct synthetic_run *run, const char *directory);

#endif
