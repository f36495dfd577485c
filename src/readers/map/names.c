#include "names.h"

#include <string.h>
#include <strings.h>

void map_function_name(struct buffer *name, const char *printed)
{
    static const char inlined[] = " [inlined]";
    size_t length = strlen(printed);
    if (ends_with(printed, inlined))
        length -= strlen(inlined);
    /* A colon or blank before the list means C++ of the user's own: MPI_Grid::sum(int). */
    size_t identifier = strcspn(printed, "(:< ");
    if (printed[identifier] == '(' && (starts_with(printed, "_Z") || starts_with(printed, "MPI_") ||
                                       starts_with(printed, "PMPI_")))
        length = identifier;
    buffer_clear(name);
    buffer_add_bytes(name, printed, length);
}

bool map_is_mpi_alias(const char *sampled, const char *call)
{
    if (*sampled == 'P' || *sampled == 'p')
        sampled++;
    if (strncasecmp(sampled, call, strlen(call)) != 0)
        return false;
    const char *ending = sampled + strlen(call);
    ending += strspn(ending, "_");
    return !*ending || *ending == '(' || starts_with(ending, "f08");
}
