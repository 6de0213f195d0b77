/// @file
/// The pipeline's loop.

#include "pipeline.h"
