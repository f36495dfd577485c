/* The pieces that findings are written with. Each string lives as long as the findings. */
#ifndef ANALYSIS_FINDINGS_SENTENCE_H
#define ANALYSIS_FINDINGS_SENTENCE_H

#include "analysis/findings/rule_context.h"
#include "prentice/text.h"

const char *phrase(struct rule_context *context, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes the buffer's text, and frees the buffer. */
const char *keep_text(struct rule_context *context, struct buffer *text);

const char *name_of(struct rule_context *context, uint32_t function);
const char *name_of_part(struct rule_context *context, const struct part *part);
const char *amount_of(struct rule_context *context, double value); /* "15.0 s" */
const char *percent_of(struct rule_context *context, double cost); /* "17%", of the run */
const char *cost_of(struct rule_context *context, double cost);    /* "15.0 s (17% of the run)" */
const char *times_of(struct rule_context *context, double ratio);  /* "1.5x" */
const char *count_of(struct rule_context *context, double count);  /* "24,000" */
/* In a threaded run, a sentence that says why the figures are not the tables'; otherwise empty. */
const char *thread_remark(const struct rule_context *context);

/* Joins the three to a headline. The name is cut if that is needed to fit. */
const char *one_line(struct rule_context *context, const char *before, const char *name,
                     const char *after);
/* The same after "17% lost: ", as the finding's headline. Where the run is not the program's whole
 * time, that is "17% of the traced time: ". */
void set_loss_headline(struct rule_context *context, struct finding *finding, const char *before,
                       const char *name, const char *after);

enum line_figure { LINE_SELF, LINE_TOTAL, LINE_IMBALANCE };

/* Sets the finding's line to the one that has much of that figure in its function, and returns
 * " (file:line)". Empty if there is none. */
const char *place_of(struct rule_context *context, struct finding *finding,
                     enum line_figure figure);

#endif
