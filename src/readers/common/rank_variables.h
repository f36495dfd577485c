#ifndef READERS_COMMON_RANK_VARIABLES_H
#define READERS_COMMON_RANK_VARIABLES_H

/* The environment variables in which launchers give a process its rank, ending with null. The first
 * that is set holds: under mpirun in a Slurm job, SLURM_PROCID is that of mpirun's daemon. */
extern const char *const rank_variables[];

#endif
