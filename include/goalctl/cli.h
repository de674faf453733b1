/* The command line: the only module that prints or decides an exit status. */
#pragma once

#include "goalctl/base/common.h"

/* 0 is success, 1 failure and 2 misuse. The hook commands always give 0. */
int cli_main(int argc, char **argv);
