/// @file
/// All of Kiln, in one include.
#pragma once

#include "kiln/codec.h"
#include "kiln/filter.h"
#include "kiln/image.h"
