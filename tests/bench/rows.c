#include "bench/rows.h"

#include "bench/answers.h"
#include "prentice/text.h"

#include <stdio.h>

static struct buffer figures;

static int decimals_of(double figure)
{
    if (figure == floor(figure) || figure >= 20)
        return 0;
    return figure < 0.2 ? 3 : 2;
}

static bool print_bounded(const char *what, double figure, const char *unit, const char *side,
                          double bound, bool holds)
{
    printf("  %-58s %7.*f %-8s %-8s %5g  %s\n", what, decimals_of(figure), figure, unit, side,
           bound, holds ? "ok" : "MISSED");
    buffer_format(&figures, "%s%s: **%.*f %s** (%s %g%s)", figures.length ? "; " : "", what,
                  decimals_of(figure), figure, unit, side, bound, holds ? "" : ", missed");
    return holds;
}

bool print_figure(const char *what, double figure, const char *unit, double bound)
{
    return print_bounded(what, figure, unit, "at most", bound, figure <= bound);
}

bool print_least(const char *what, double figure, const char *unit, double least)
{
    return print_bounded(what, figure, unit, "at least", least, figure >= least);
}

bool print_ratio(const struct timing timings[2], const char *against, double bound)
{
    char what[96];
    snprintf(what, sizeof what, "%.0f ms against %.0f ms for %s", timings[0].seconds * 1000,
             timings[1].seconds * 1000, against);
    return print_figure(what, timings[0].seconds / timings[1].seconds, "x", bound);
}

bool print_check(const char *what, bool holds)
{
    printf("  %-91s %s\n", what, holds ? "ok" : "WRONG");
    return holds;
}

void record_figures(const char *row, const char *input)
{
    FILE *file = figures.length ? fopen("figures.md", "a") : NULL;
    if (file) {
        fprintf(file, "| `%s` | %s | %s |\n", row, input, figures.data);
        fclose(file);
    }
    buffer_clear(&figures);
}

struct command export_of(const char *prentice, const struct bench_input *input, const char *view,
                         const char *output)
{
    const char *metric = input->form == FORM_PERF ? "--metric=time" : NULL;
    return (struct command){
        .words = {prentice, "--export", "csv", "--view", view, input->name, metric},
        .output = output};
}

bool provide(const void *input)
{
    return provide_input(input);
}

bool has_right_means(const void *input)
{
    return print_check("every function's figures are the generator's", check_means(input, ANSWER));
}
