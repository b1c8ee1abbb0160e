#pragma once

// Definitions that are not templates live in `detail/*-inl.hpp` files. By default each header includes its
// own, and they are inline. `cfcomm::compiled` defines CFCOMM_COMPILED and builds them once.
#ifdef CFCOMM_COMPILED
#define CFCOMM_INLINE
#else
#define CFCOMM_INLINE inline
#endif
