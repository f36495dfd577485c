#include "readers/common/rank_variables.h"

#include <stddef.h>

const char *const rank_variables[] = {"PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID", NULL};
