/* Heat in a plate with a burner under part of it. Each rank owns a strip of rows.
 *
 * The strips are of equal size, and still some ranks take much longer than others. */
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 128, COLUMNS = 1024, STEPS = 12, SWEEPS = 160 };

#ifndef NEWTON_STEPS
#define NEWTON_STEPS 200
#endif

static const double GLOWING = 800; /* kelvin */

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
static double plate[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];

static void light_burner(int rank, int ranks)
{
    for (int row = 0; row < ROWS + 2; row++) {
        double place = (rank + (double)row / (ROWS + 2)) / ranks;
        for (int column = 0; column < COLUMNS; column++)
            plate[row][column] = place >= 0.375 && place < 0.75 ? 1500 : 300;
    }
}

static void exchange_edges(int rank, int ranks)
{
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[ROWS + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 1, plate[0], COLUMNS, MPI_DOUBLE, above,
                 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void conduct(void)
{
    for (int row = 1; row <= ROWS; row++)
        for (int column = 1; column < COLUMNS - 1; column++)
            next[row][column] = plate[row - 1][column] + plate[row + 1][column] +
                                plate[row][column - 1] + plate[row][column + 1];
    for (int row = 1; row <= ROWS; row++)
        for (int column = 1; column < COLUMNS - 1; column++)
            plate[row][column] += 0.01 * (next[row][column] - 4 * plate[row][column]);
}

/* Glowing cells radiate: solves t + k t^4 = before by Newton's method. */
static void radiate(void)
{
    const double k = 1e-12;
    for (int row = 1; row <= ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            double before = plate[row][column], t = before;
            if (before < GLOWING)
                continue;
            for (int step = 0; step < NEWTON_STEPS; step++)
                t -= (t + k * t * t * t * t - before) / (1 + 4 * k * t * t * t);
            plate[row][column] = t;
        }
}

static double total_heat(void)
{
    double own = 0, all = 0;
    for (int row = 1; row <= ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            own += plate[row][column];
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

static double time_step(int rank, int ranks)
{
    exchange_edges(rank, ranks);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        conduct();
    radiate();
    return total_heat();
}

int main(int argc, char **argv)
{
    int rank, ranks;
    double heat = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    light_burner(rank, ranks);
    for (int step = 0; step < STEPS; step++)
        heat = time_step(rank, ranks);
    if (rank == 0)
        printf("mean temperature %.6f K\n", heat / ROWS / COLUMNS / ranks);
    MPI_Finalize();
    return 0;
}
