/// @file
/// WebP.

#include "kiln/codec.h"
#include <webp/decode.h>
