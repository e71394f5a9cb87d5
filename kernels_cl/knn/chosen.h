// Kernels work on every query of a batch, or on those in a list that an earlier kernel made: its length, and
// then the queries. The host does not wait to learn the length, so work-groups past it end at once.
#pragma once

#include "common/dialect.h"

INLINE uint count_of(GLOBAL const uint* chosen, uint in_batch) { return chosen ? chosen[0] : in_batch; }
INLINE uint query_at(GLOBAL const uint* chosen, uint place) { return chosen ? chosen[1 + place] : place; }
