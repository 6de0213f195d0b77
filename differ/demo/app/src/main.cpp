#include "gallery.h"

int main() { return count(Gallery{}) == 0; }
