/// @file
/// Lanczos scaling.

#include "kiln/filters/resize.h"
#include <cmath>
