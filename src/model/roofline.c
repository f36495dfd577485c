/* Adding points and roofs. */
#include "prentice/roofline.h"

#include "model/builder_private.h"
#include "prentice/bounds.h"

#include <stdlib.h>

/* Reports have a dozen or two. */
enum { MOST_ROOFS = 64 };

struct roofline *profile_roofline(struct profile *profile)
{
    if (!profile->roofline)
        profile->roofline = xcalloc(1, sizeof *profile->roofline);
    return profile->roofline;
}

struct roofline_point unknown_roofline_point(void)
{
    return (struct roofline_point){.function = NO_ID,
                                   .seconds = UNKNOWN,
                                   .gflops = UNKNOWN,
                                   .intensity = UNKNOWN,
                                   .flop = UNKNOWN,
                                   .bytes = UNKNOWN};
}

void profile_roofline_point(struct profile *profile, const struct roofline_point *point)
{
    struct roofline *roofline = profile_roofline(profile);
    if (!builder_has_room(profile, roofline->points.count, MAX_NODES, "points of a roofline") ||
        builder_rank(profile, point->rank) == NO_ID)
        return;
    struct roofline_point copy = *point;
    copy.name = profile_string(profile, point->name);
    copy.label = profile_string(profile, point->label);
    copy.file = profile_string(profile, point->file);
    vec_push(&roofline->points, copy);
}

void profile_roof(struct profile *profile, const struct roof *roof)
{
    struct roofline *roofline = profile_roofline(profile);
    double height = add_known(roof->gflops, roof->bandwidth);
    if (!(height > 0) || isinf(height) || roofline->roofs.count == MOST_ROOFS)
        return;
    struct roof copy = *roof;
    copy.name = profile_string(profile, roof->name);
    copy.label = profile_string(profile, roof->label);
    for (size_t i = 0; i < roofline->roofs.count; i++)
        if (roofline->roofs.items[i].name == copy.name)
            return;
    vec_push(&roofline->roofs, copy);
}

void roofline_free(struct roofline *roofline)
{
    if (!roofline)
        return;
    free(roofline->points.items);
    free(roofline->roofs.items);
    free(roofline);
}
