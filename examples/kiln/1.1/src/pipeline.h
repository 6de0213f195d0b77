/// @file
/// Runs filters over tiles.
#pragma once

#include "cache.h"
#include "kiln/filter.h"

namespace kiln {
struct Pipeline;
}
