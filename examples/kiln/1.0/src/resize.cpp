/// @file
/// Lanczos scaling.

#include "kiln/resize.h"
#include <cmath>
#include <boost/format.hpp>
