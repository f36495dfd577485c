/* Unless it is told `--print-units base`, ncu scales each value to suit: one launch takes 870
 * "usecond" and the next 1.2 "msecond". Newer versions write "us" and "ms". A Kbyte is 1000 bytes.
 */
#include "ncu.h"
#include "prentice/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *base_named(const char *name)
{
    static const char *const bases[][2] = {
        {"s", "s"},         {"second", "s"},  {"byte", "byte"},     {"hz", "cycle/s"},
        {"cycle", "cycle"}, {"inst", "inst"}, {"sector", "sector"},
    };
    for (size_t i = 0; i < COUNT_OF(bases); i++)
        if (same_text(name, bases[i][0]))
            return bases[i][1];
    return NULL;
}

/* Of a unit without a slash. One that is not known stays as it is. */
static const char *without_prefix(const char *name, double *scale)
{
    static const struct {
        char letter;
        double scale;
    } prefixes[] = {{'n', 1e-9}, {'u', 1e-6}, {'m', 1e-3}, {'K', 1e3},
                    {'M', 1e6},  {'G', 1e9},  {'T', 1e12}, {'P', 1e15}};
    *scale = 1;
    if (base_named(name))
        return base_named(name);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (*name == prefixes[i].letter && base_named(name + 1)) {
            *scale = prefixes[i].scale;
            return base_named(name + 1);
        }
    return name;
}

struct ncu_unit ncu_unit(const char *printed)
{
    struct ncu_unit unit;
    char *copy = xstrdup(printed), *slash = strchr(copy, '/');
    if (slash) {
        double divisor;
        *slash = '\0';
        const char *above = without_prefix(copy, &unit.scale);
        const char *below = without_prefix(slash + 1, &divisor);
        snprintf(unit.base, sizeof unit.base, "%.30s/%.30s", above, below);
        unit.scale /= divisor;
    } else {
        snprintf(unit.base, sizeof unit.base, "%.60s", without_prefix(copy, &unit.scale));
    }
    free(copy);
    return unit;
}
