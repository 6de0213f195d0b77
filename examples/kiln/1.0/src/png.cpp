/// @file
/// PNG.

#include "kiln/codec.h"
#include <png.h>
#include <boost/format.hpp>
