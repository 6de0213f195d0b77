#include <kiln/image.h>

#include <string>

std::string default_title() { return "Untitled"; }
