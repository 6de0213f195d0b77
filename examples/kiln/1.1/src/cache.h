/// @file
/// Decoded tiles, kept for reuse.
#pragma once

#include "pipeline.h"
#include "kiln/image.h"
#include <map>

namespace kiln {
struct Cache;
}
