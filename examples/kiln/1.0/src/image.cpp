/// @file
/// Allocation.

#include "kiln/image.h"
#include <boost/format.hpp>
