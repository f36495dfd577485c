/* Score-P stores the time of an OpenMP task twice: with its callees under the artificial region
 * TASKS, and as a childless stub under each barrier or taskwait at which it ran. Since Score-P 5
 * TASKS hangs under the program's root, but is no part of the root's inclusive value.
 *
 *                     stored total   self by subtraction   self as read
 *     app                  10               -8                  0
 *       main               10                1.5                1.5
 *         barrier           8.5              0.5                0.5
 *           task (stub)     8                8               left out
 *       TASKS               8                0                  0
 *         task              8                1                  1
 *           compute         7                7                  7
 *
 * The stubs get no node, and their values go to the root, which lacks just that much. This also
 * holds after cube_remap2, which stores the -8, and for metrics such as bytes_sent, whose stubs are
 * 0 and whose root lacks nothing. */
#ifndef READERS_CUBE_TASKS_H
#define READERS_CUBE_TASKS_H

#include "readers/cube/anchor.h"

/* The index of the cnode TASKS, or NO_ID. */
uint32_t cube_find_tasks(const struct anchor *anchor);
/* Whether each cnode is a task's stub: an allocated array. */
bool *cube_find_task_stubs(const struct anchor *anchor);

#endif
