#include "gallery.h"

std::size_t count(const Gallery& gallery) { return gallery.images.size(); }
