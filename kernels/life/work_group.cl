// Lets one source share a piece of work among a work-group, or give it all to one work-item.
//
// ALONE  1 for the latter, which is the CPU shape

#include "common/vector.cl"

#if ALONE
#define SHARED
#define ITEM 0
#define ITEMS 1
#define SYNCHRONISE() (void)0
#define SHARED_OR(variable, bits) ((variable) |= (bits))
#else
#define SHARED local
#define ITEM ((int)get_local_id(0))
#define ITEMS ((int)get_local_size(0))
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define SHARED_OR(variable, bits) atomic_or(&(variable), (bits))
#endif

#define SHARE_OUT(i, count) for (int i = ITEM; i < (count); i += ITEMS)
