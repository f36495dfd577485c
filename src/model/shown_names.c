/* Taking off what compilers and linkers add to a function's name:
 *
 *     PMPI_Send                                 MPI_Send
 *     memcpy@@GLIBC_2.14                        memcpy
 *     int main(int, char**)                     main(int, char**)
 *     __advec_MOD_advec_mom_kernel._omp_fn.0    advec_mom_kernel [omp]
 *     [unknown], in /lib/libm.so.6              [unknown] in libm.so.6
 *
 * Two functions must never read alike, so where they would, both keep more of their names. */
#include "model/shown_names.h"

#include "prentice/builder.h"
#include "prentice/signature.h"
#include "prentice/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How much of a name is kept, from the least to all. */
enum detail {
    DETAIL_PLAIN,
    DETAIL_OMP_NUMBER, /* which of the function's parallel regions: "solve [omp 1]" */
    DETAIL_MODULE,     /* also the Fortran module: "advec::solve [omp 1]" */
    DETAIL_RECORDED,
};

static bool is_identifier(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && text[i] != '_')
            return false;
    return length > 0;
}

/* Cuts off GCC's ending for the body of a parallel region, and returns the region's number; or -1.
 */
static long cut_omp_ending(char *name)
{
    static const char mark[] = "._omp_fn.", clone[] = " [clone ";
    char *at = strstr(name, mark), *end;
    if (!at || at == name)
        return -1;
    long number = strtol(at + strlen(mark), &end, 10);
    bool is_clone = same_text(end, "]") && (size_t)(at - name) > strlen(clone) &&
                    starts_with(at - strlen(clone), clone);
    if (!is_clone && *end)
        return -1;
    *(is_clone ? at - strlen(clone) : at) = '\0';
    return number;
}

/* GNU's "__module_MOD_name" and Intel's "module_mp_name_". False for any other name. */
static bool add_module_procedure(const char *name, enum detail detail, struct buffer *out)
{
    const char *gnu = starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    const char *intel = ends_with(name, "_") ? strstr(name, "_mp_") : NULL;
    const char *module = gnu ? name + 2 : name, *mark = gnu ? gnu : intel;
    if (!mark || mark == module || !is_identifier(name, strlen(name)))
        return false;
    const char *procedure = mark + strlen(gnu ? "_MOD_" : "_mp_");
    int length = (int)strlen(procedure) - !gnu;
    if (length <= 0)
        return false;
    if (detail >= DETAIL_MODULE)
        buffer_format(out, "%.*s::", (int)(mark - module), module);
    buffer_format(out, "%.*s", length, procedure);
    return true;
}

/* In "std::vector<int> a::b(int) const", the place of "a::b". A return type is words, lists of
 * template arguments, * and &, and the name after it has parameters. Any other name stays whole. */
static const char *after_return_type(const char *name)
{
    const char *start = name;
    struct name_list_span list;
    bool has_list = signature_next_list(name, name, "<(", &list);
    if (!strchr(name, '('))
        return name;
    for (const char *at = name; *at; at++) {
        if (starts_with(at, "operator") && (at == start || at[-1] == ':'))
            return start;
        if (has_list && at == list.open && *at == '(')
            return start;
        if (has_list && at == list.open) {
            at = list.close;
            has_list = signature_next_list(name, at, "<(", &list);
        } else if (starts_with(at, "(anonymous namespace)")) {
            at = strchr(at, ')');
        } else if (*at == ' ' && at > name && at[-1] != ':') {
            start = at + 1 + strspn(at + 1, "*&");
        } else if (!is_identifier(at, 1) && !strchr(":*&~", *at)) {
            break;
        }
    }
    return name;
}

static void add_shown_name(const struct function *function, enum detail detail, struct buffer *out)
{
    if (function->module && *function->module != '[' && same_text(function->name, "[unknown]")) {
        buffer_format(out, "[unknown] in %s", base_name(function->module));
        return;
    }
    /* A range is named by its author, and may look like anything. */
    if (detail == DETAIL_RECORDED || function_is(function, KIND_USER_RANGE)) {
        buffer_add(out, function->name);
        return;
    }
    char *name = xstrdup(function->name), *version = strchr(name, '@');
    if (version && version > name && starts_with(version + strspn(version, "@"), "GLIBC"))
        *version = '\0';
    long region = cut_omp_ending(name);
    if (function_is(function, KIND_MPI) &&
        (starts_with(name, "PMPI_") || starts_with(name, "pmpi_")))
        buffer_add(out, name + 1);
    else if (!add_module_procedure(name, detail, out))
        buffer_add(out, after_return_type(name));
    if (region >= 0 && detail >= DETAIL_OMP_NUMBER)
        buffer_format(out, " [omp %ld]", region);
    else if (region >= 0)
        buffer_add(out, " [omp]");
    free(name);
}

/* Most names have nothing to take off. */
static bool may_change(const char *name)
{
    return strpbrk(name, " @[") || strstr(name, "_omp_fn") || strstr(name, "_MOD_") ||
           strstr(name, "_mp_") || starts_with(name, "PMPI_") || starts_with(name, "pmpi_");
}

/* Shows the unsettled functions with that much detail. One is settled unless a function that the
 * report names otherwise now reads the same. Returns how many are left. */
static size_t try_detail(struct profile *profile, enum detail detail, bool *unsettled)
{
    struct function *functions = profile->functions.items;
    struct map one_by_shown = {0}, clashing = {0};
    struct buffer shown = {0};
    for (size_t i = 0; i < profile->functions.count; i++)
        if (unsettled[i]) {
            buffer_clear(&shown);
            add_shown_name(&functions[i], detail, &shown);
            functions[i].shown.full = profile_string(profile, buffer_text(&shown));
            map_put(&one_by_shown, (uintptr_t)functions[i].shown.full, (uint32_t)i);
        }
    for (size_t i = 0; i < profile->functions.count; i++) {
        uint32_t other = map_get(&one_by_shown, (uintptr_t)functions[i].shown.full);
        if (other != NO_ID && functions[other].name != functions[i].name)
            map_put(&clashing, (uintptr_t)functions[i].shown.full, 0);
    }
    size_t left = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        unsettled[i] =
            unsettled[i] && map_get(&clashing, (uintptr_t)functions[i].shown.full) != NO_ID;
        left += unsettled[i];
    }
    map_free(&one_by_shown);
    map_free(&clashing);
    free(shown.data);
    return left;
}

void choose_shown_names(struct profile *profile)
{
    bool *unsettled = xcalloc(profile->functions.count, sizeof *unsettled);
    size_t left = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        function->shown = (struct shown_name){.full = function->name};
        unsettled[i] = !function->is_remainder && may_change(function->name);
        left += unsettled[i];
    }
    for (enum detail detail = DETAIL_PLAIN; left && detail <= DETAIL_RECORDED; detail++)
        left = try_detail(profile, detail, unsettled);
    free(unsettled);
    choose_distinct_names(profile);
}
