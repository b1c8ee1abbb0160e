#define CFCOMM_INSTANTIATE template
#include "instantiations.hpp"
