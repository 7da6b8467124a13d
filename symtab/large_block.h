/* Memory for a whole section. Faulting in small pages would take nearly as long as inflating. */
#pragma once

#include <stddef.h>

/* Never NULL. The caller frees it with g_free(). */
void *large_block_new(size_t size);

/* Has the kernel clear the pages now, while another thread may be filling the block. */
void large_block_populate(void *block, size_t size);
