#include <kiln/resize.h>

auto* const make_thumbnail = &kiln::resize;
