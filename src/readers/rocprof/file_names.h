/* What the names of rocprof's files tell: the process, and what a file holds. */
#ifndef READERS_ROCPROF_FILE_NAMES_H
#define READERS_ROCPROF_FILE_NAMES_H

#include "readers/rocprof/groups.h"

/* For struct reader. */
void rocprof_name_processes(const char *const *paths, size_t count, char **names);
int rocprof_preference(const char *path);

/* Summaries all have one header. ROCPROF_UNKNOWN if the name does not tell either. */
enum rocprof_group rocprof_group_of_summary(const char *path);
/* For a default name, HOST/PID, the allocated directory; null for any other. */
char *rocprof_host_directory(const char *path);
/* The allocated path of the list of the machine's processors that version 3 writes beside it. */
char *rocprof_agents_path(const char *path);

#endif
