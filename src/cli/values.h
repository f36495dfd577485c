/* The kinds of value that options take. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/options.h"

option_setter set_flag;
option_setter set_text;
option_setter add_word;
option_setter set_choice;      /* an enum, by its position among the choices */
option_setter set_chosen_word; /* the word itself */
option_setter set_pattern;
option_setter set_rank_list;
option_setter set_threads;
option_setter set_limit;
option_setter set_depth;
option_setter set_width;
option_setter set_percent;
option_setter set_path_id;
option_setter add_toggles;
option_setter set_line;

#endif
