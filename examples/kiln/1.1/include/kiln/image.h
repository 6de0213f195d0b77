/// @file
/// An image in memory.
#pragma once

#include "kiln/color.h"
#include <vector>

namespace kiln {
struct Image;
}
