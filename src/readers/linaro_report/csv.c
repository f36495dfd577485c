/* The CSV form: "Name,Value", then header items, "Compute (%)", and "SECTION LABEL (UNIT)" or
 * "SECTION Advice N". Known only from the template that writes it. */
#include "forms.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <string.h>

static const char *without_section(const char *name)
{
    static const char *const sections[] = {
        "CPU Metrics ", "CPU ",    "MPI ",    "I/O ",          "OpenMP ",
        "Threads ",     "Memory ", "Energy ", "Accelerators ", "Thread Affinity "};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const char *label = after_prefix(name, sections[i]);
        if (label && *label >= 'A' && *label <= 'Z')
            return label;
    }
    return name;
}

static void read_pair(struct profile *profile, struct csv *csv, char *name, const char *text)
{
    char *advice = strcasestr(name, " advice"), *unit = strrchr(name, '(');
    if (advice) {
        *advice = '\0';
        if (*text)
            profile_note(profile, name, text);
        return;
    }
    if (unit && ends_with(unit, ")")) {
        unit[strlen(unit) - 1] = '\0';
        *unit++ = '\0';
    } else {
        unit = NULL;
    }
    name = trim(name);
    double value;
    const char *rest = csv_number(csv, text, &value);
    bool is_number = rest && !*rest;
    if (!linaro_emit_header(profile, name, text) && (unit || is_number))
        profile_counter(profile, NULL, NO_RANK, without_section(name), is_number ? value : UNKNOWN,
                        unit && *unit ? unit : NULL);
}

bool linaro_read_csv(struct reading *reading, const char *header)
{
    struct csv csv = csv_from_header(header);
    csv_look_ahead(&csv, reading->input);
    struct fields fields = {0};
    while (csv_row(&fields, reading->input, &csv))
        if (fields.count >= 2)
            read_pair(reading->profile, &csv, fields.items[0], fields.items[1]);
    fields_free(&fields);
    return true;
}
