/// @file
/// The pipeline's loop.

#include "pipeline.h"
#include "kiln/color.h"
#include <boost/format.hpp>
