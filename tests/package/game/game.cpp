// The same program, compiled as C++.
#include "game.c" // NOLINT(bugprone-suspicious-include)
