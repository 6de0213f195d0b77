/// @file
/// Reading and writing files.
#pragma once

#include "kiln/image.h"
#include <iosfwd>

namespace kiln {
Image decode(std::istream&);
}
