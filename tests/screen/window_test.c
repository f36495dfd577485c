#include "screen/screen.h"

#ifdef PRENTICE_HAVE_OTF2

#include "writers/cube_writer.h"
#include "writers/ring_trace.h"
#include "writers/small_run.h"

static const struct ring ring = {.ranks = 4, .steps = 20};

Test(window, is_typed_in_and_undone)
{
    write_ring_trace(&ring, scratch_path("run"));
    explore("run");
    see("relax");
    type(":window\r");
    see("Window (s):");
    type("0:0.003\r");
    see("window 0 to 0.003 s");
    see_line("flux", "100");
    see_no("MPI_Allreduce");
    type("=");
    see_no("window 0");
    type("\177");
    see("window 0 to 0.003 s");
    type("\177");
    see_no("window 0");
    see("MPI_Allreduce");
}

Test(window, turns_from_the_profile_to_its_trace)
{
    write_ring_trace(&ring, scratch_path("run"));
    cr_assert(write_cubex(&small_run, scratch_path("run/profile.cubex"), NULL));
    explore("run");
    see("advance");
    type(":window\r0.1:\r");
    see("Turned to the trace");
    see("relax");
    see("window from 0.1 s");
}

#endif
