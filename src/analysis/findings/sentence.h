/* The parts that findings' sentences are made of. Each appends to `text`. */
#ifndef ANALYSIS_FINDINGS_SENTENCE_H
#define ANALYSIS_FINDINGS_SENTENCE_H

#include "analysis/findings/rule_context.h"
#include "prentice/text.h"

/* Takes the buffer's text, and frees the buffer. */
const char *keep_text(struct rule_context *context, struct buffer *text);
void add_name(const struct rule_context *context, uint32_t function, struct buffer *text);
void add_amount(const struct rule_context *context, double value, struct buffer *text);
/* "15.0 s, 17% of the run" */
void add_cost(const struct rule_context *context, double cost, struct buffer *text);
/* Ends an imbalance's sentence with what balancing could save and then `ending`, and makes that the
 * finding's text. Frees the buffer. */
void finish_with_saving(struct rule_context *context, struct finding *finding, const char *ending,
                        struct buffer *text);
/* Sets the finding's line to the one that has most of its function's imbalance (or self), if there
 * is one, and appends " (file:line)". */
bool add_line(struct rule_context *context, struct finding *finding, bool by_imbalance,
              struct buffer *text);

#endif
