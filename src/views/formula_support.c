/* Checking a query's formulas, and keeping them from views in which they would mean nothing. */
#include "views/metric_columns.h"

/* A formula that does not fit this report stops only what uses it: the explorer may have gone on
 * to another run. */
static bool check_formulas(struct request *request, struct text_list formulas)
{
    for (size_t i = 0; i < formulas.count; i++) {
        struct error cause = {0}, described = {0};
        size_t offset;
        if (check_formula(request->profile, formulas, i, &offset, &cause))
            continue;
        if (cause.kind == ERROR_USAGE)
            return fail_in_formula(formulas.items[i], offset, &cause, request->error);
        fail_in_formula(formulas.items[i], offset, &cause, &described);
        buffer_format(&request->warning, "%s%s", request->warning.length ? "; " : "",
                      described.message);
    }
    return true;
}

bool settle_formulas(struct request *request, struct query *query)
{
    const struct profile *profile = request->profile;
    if (!check_formulas(request, query->settings.formulas))
        return false;
    struct metric_meaning meaning;
    struct error left_to_the_view = {0};
    if (!find_metric(profile, query->settings.formulas, query->settings.metric, &meaning,
                     &left_to_the_view) ||
        !meaning.text)
        return true;
    enum formula_support support = view_descriptor(query->view)->formulas;
    if (support == SHOWS_ANY_FORMULA || (support == SHOWS_SUMS && formula_is_sum(&meaning.formula)))
        return true;
    buffer_format(&request->warning, "%sthis view cannot show the formula %s, so it shows %s",
                  request->warning.length ? "; " : "", query->settings.metric,
                  profile->metrics.items[profile->main_metric].name);
    query->settings.metric = NULL;
    return true;
}
