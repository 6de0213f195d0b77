/// @file
/// Filters.
#pragma once

#include "kiln/image.h"
#include <functional>

namespace kiln {
struct Filter;
}
