/* What a metric's name stands for: a formula of the user's, a stored metric or a built-in one. */
#include "analysis/metrics/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What follows "NAME=", or null. */
static const char *text_of_definition(const char *definition)
{
    const char *name = skip_blanks(definition);
    const char *sign = skip_blanks(name + plain_name_length(name));
    return sign > name && *sign == '=' ? sign + 1 : NULL;
}

static bool defines(const char *definition, const char *name)
{
    const char *own = skip_blanks(definition);
    size_t length = plain_name_length(own);
    return text_of_definition(definition) && strlen(name) == length &&
           memcmp(own, name, length) == 0;
}

/* The index of the last formula of that name, or the count of formulas. */
static size_t last_definition(struct text_list formulas, const char *name)
{
    for (size_t i = formulas.count; i-- > 0;)
        if (defines(formulas.items[i], name))
            return i;
    return formulas.count;
}

/* A formula sees only those before it, so none can depend on itself. */
const char *formula_named(struct formula_scope *scope, const char *name)
{
    size_t index = last_definition(scope->formulas, name);
    if (index < scope->formulas.count) {
        scope->formulas.count = index;
        return text_of_definition(scope->formulas.items[index]);
    }
    const struct built_in *built_in = built_in_named(name);
    if (!built_in || !scope->with_built_in || profile_find_metric(scope->profile, name) != NO_ID)
        return NULL;
    *scope = (struct formula_scope){.profile = scope->profile};
    return built_in_formula(built_in, scope->profile);
}

struct metric_names derived_metric_names(const struct profile *profile, struct text_list formulas,
                                         struct arena *arena)
{
    struct metric_names names = {0};
    for (size_t i = 0; i < formulas.count; i++) {
        const char *start = skip_blanks(formulas.items[i]);
        const char *name = arena_copy(arena, start, plain_name_length(start));
        if (last_definition(formulas, name) == i)
            vec_push(&names.list, name);
    }
    const struct built_in *metric;
    for (size_t i = 0; (metric = built_in_at(i)); i++)
        if (last_definition(formulas, metric->name) == formulas.count &&
            profile_find_metric(profile, metric->name) == NO_ID &&
            built_in_formula(metric, profile))
            vec_push(&names.list, metric->name);
    return names;
}

/* How many characters must be added, dropped or changed to turn one name into the other, whatever
 * their case. Only the start of a very long name counts. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 100 };
    size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST), row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            size_t shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < shifted ? changed : shifted;
        }
    }
    return row[b_length];
}

/* A name is near if it contains the wanted one, or differs in at most half of its characters. */
static const char *nearest_name(const struct metric_names *names, const char *wanted)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < names->list.count; i++) {
        const char *name = names->list.items[i];
        size_t distance = edit_distance(wanted, name);
        if (distance < least && (2 * distance <= strlen(wanted) || strcasestr(name, wanted))) {
            nearest = name;
            least = distance;
        }
    }
    return nearest;
}

void describe_missing_metric(struct formula_scope scope, const char *name, struct buffer *out)
{
    buffer_format(out, "no metric '%s'", name);
    if (!scope.with_built_in)
        return; /* a built-in formula is being tried, and nobody will read this */
    const struct built_in *built_in = built_in_named(name);
    if (built_in) {
        buffer_format(out, ": it lacks the operands, such as those of %s", built_in->formulas[0]);
        return;
    }
    struct arena arena = {0};
    struct metric_names names = {0};
    struct metric_names derived = derived_metric_names(scope.profile, scope.formulas, &arena);
    for (size_t i = 0; i < scope.profile->metrics.count; i++)
        vec_push(&names.list, scope.profile->metrics.items[i].name);
    for (size_t i = 0; i < derived.list.count; i++)
        vec_push(&names.list, derived.list.items[i]);
    const char *nearest = nearest_name(&names, name);
    if (nearest)
        buffer_format(out, " (did you mean '%s'?)", nearest);
    for (size_t i = 0; i < names.list.count; i++)
        buffer_format(out, "%s%s", i ? ", " : "; it has ", names.list.items[i]);
    free(names.list.items);
    free(derived.list.items);
    arena_free(&arena);
}

static bool parse_definition(const struct profile *profile, struct text_list formulas, size_t index,
                             struct formula *formula, size_t *offset, struct error *error)
{
    const char *definition = formulas.items[index], *text = text_of_definition(definition);
    *offset = 0;
    if (!text)
        return fail_usage(error, "a formula starts with a name of letters, digits and _, and then "
                                 "=, as in per_call=time/calls");
    if (defines(definition, "calls"))
        return fail_usage(error, "calls is the count of calls: choose another name");
    struct formula_scope scope = {profile, {formulas.items, index}, true};
    bool done = parse_formula(scope, text, formula, offset, error);
    *offset += (size_t)(text - definition);
    return done;
}

bool check_formula(const struct profile *profile, struct text_list formulas, size_t index,
                   size_t *offset, struct error *error)
{
    struct formula formula;
    return parse_definition(profile, formulas, index, &formula, offset, error);
}

bool fail_in_formula(const char *definition, size_t offset, const struct error *cause,
                     struct error *error)
{
    char *place =
        definition[offset] ? xformat("at '%.40s'", definition + offset) : xstrdup("at its end");
    if (cause->kind == ERROR_USAGE)
        fail_usage(error, "in the formula '%.300s', %s: %s", definition, place, cause->message);
    else
        fail(error, "in the formula '%.300s', %s: %s", definition, place, cause->message);
    free(place);
    return false;
}

static bool find_own_formula(const struct profile *profile, struct text_list formulas, size_t index,
                             struct metric_meaning *meaning, struct error *error)
{
    struct error cause = {0};
    size_t offset;
    if (!parse_definition(profile, formulas, index, &meaning->formula, &offset, &cause))
        return fail_in_formula(formulas.items[index], offset, &cause, error);
    meaning->text = skip_blanks(text_of_definition(formulas.items[index]));
    meaning->unit = formula_unit(&meaning->formula, profile);
    return true;
}

bool find_metric(const struct profile *profile, struct text_list formulas, const char *name,
                 struct metric_meaning *meaning, struct error *error)
{
    meaning->stored = NO_ID;
    meaning->title = meaning->unit = meaning->text = NULL;
    if (!profile->metrics.count)
        return fail(error, "this report holds no costs of functions or ranks");
    size_t index = name ? last_definition(formulas, name) : formulas.count;
    if (index < formulas.count)
        return find_own_formula(profile, formulas, index, meaning, error);

    meaning->stored = name ? profile_find_metric(profile, name) : profile->main_metric;
    if (!name || meaning->stored != NO_ID) {
        meaning->title = profile->metrics.items[meaning->stored].title;
        meaning->unit = profile->metrics.items[meaning->stored].unit;
        return true;
    }
    const struct built_in *built_in = built_in_named(name);
    meaning->text = built_in ? built_in_formula(built_in, profile) : NULL;
    if (meaning->text) {
        size_t offset;
        meaning->title = built_in->title;
        meaning->unit = built_in->unit;
        return parse_formula((struct formula_scope){.profile = profile}, meaning->text,
                             &meaning->formula, &offset, error);
    }
    struct buffer missing = {0};
    describe_missing_metric((struct formula_scope){profile, formulas, true}, name, &missing);
    fail(error, "this report has %s", buffer_text(&missing));
    free(missing.data);
    return false;
}
