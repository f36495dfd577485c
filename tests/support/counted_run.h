/* The run of writers/small_run.h as a Cube file with more metrics. For each thread of rank r, the
 * self of flux and of main is
 *
 *                     flux           main
 *     PAPI_TOT_INS    600            10
 *     PAPI_TOT_CYC    100 (r + 1)    10 (r + 1)^2, and 5 in advance
 *     bytes_put       0              0
 *
 * and half of MPI_Waitall's time is mpi_latesender. */
#ifndef TESTS_COUNTED_RUN_H
#define TESTS_COUNTED_RUN_H

/* Returns its path. `more_definitions` is as in struct cube_options. */
const char *write_counted_run(const char *more_definitions);

#endif
