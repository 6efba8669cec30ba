// The one module that Java loads.
#ifdef __CUDACC__
#include "ptx.cuh"
#endif

#include "attention.cuh"
#include "ceiling.cuh"
#include "kv_cache.cuh"
#include "product.cuh"
#include "rows.cuh"
