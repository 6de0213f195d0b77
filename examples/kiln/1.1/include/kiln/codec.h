/// @file
/// Reading and writing files.
#pragma once

#include "kiln/image.h"
#include <iosfwd>
#include <png.h>

namespace kiln {
Image decode(std::istream&);
}
