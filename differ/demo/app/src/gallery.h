#pragma once

#include <kiln/image.h>

#include <cstddef>
#include <vector>

struct Gallery {
    std::string title;
    std::vector<kiln::Image*> images;
};

std::size_t count(const Gallery& gallery);
