/// @file
/// Colours.
#pragma once

#include <cstdint>

namespace kiln {
using Color = std::uint32_t;
}
