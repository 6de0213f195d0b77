/// @file
/// Scaling.
#pragma once

#include "kiln/filter.h"

namespace kiln {
Filter resize(int width, int height);
}
