/// @file
/// Allocation.

#include "kiln/image.h"
