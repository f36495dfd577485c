/* Time in reading and writing files, on all ranks. I/O that only some ranks do is an imbalance, and
 * is found there. */
#include "analysis/findings/rules.h"

/* Of the run. Healthy runs were seen to have up to 7%. */
static const double LEAST_IO = 0.15;

void find_io(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    double io = breakdown->mean[ACTIVITY_IO] + breakdown->mean[ACTIVITY_MPI_IO];
    if (!context->is_whole_program || io < LEAST_IO * context->run)
        return;
    const struct finding *uneven = costliest_finding(context, FINDING_IO);
    if (uneven && uneven->cost > io)
        return;
    const struct part *largest = largest_part(breakdown, ACTIVITY_IO);
    const struct part *collective = largest_part(breakdown, ACTIVITY_MPI_IO);
    if (collective && (!largest || collective->mean > largest->mean))
        largest = collective;
    struct finding *finding =
        add_finding(context, FINDING_IO, largest ? largest->charge.function : NO_ID, io);
    finding->path = largest ? path_of_part(breakdown, largest) : NO_PATH;
    const char *name = largest ? name_of_part(context, largest) : "", *where = "";
    set_loss_headline(context, finding, largest ? "file I/O, led by " : "file I/O", name, "");
    if (largest)
        where =
            phrase(context, " The largest part, %s, is in %s%s.", amount_of(context, largest->mean),
                   name, place_of(context, finding, LINE_TOTAL));
    finding->text = phrase(context, "Opening, reading and writing files takes %s.%s%s",
                           cost_of(context, io), where, thread_remark(context));
    finding->advice = "Read and write less often, in larger pieces, or collectively. A Darshan log "
                      "shows which files are slow, and why.";
}
