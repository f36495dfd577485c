#ifndef INPUT_JSON_H
#define INPUT_JSON_H

#include <stdbool.h>

/* Tells JSON from log lines such as "[INFO] ..." and "[3/8] ...". */
bool starts_json(const char *at);

#endif
