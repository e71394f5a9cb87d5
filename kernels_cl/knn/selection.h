// What one launch of select.cl picks. The host includes this too, and provides uint.
#pragma once

// A work-group reads a row in chunks of SELECT_GROUP * HELD keys. The host defines HELD.
#define SELECT_GROUP 256

struct Selection {
  uint length;  // of a row
  uint pitch;
  uint stride;  // in chunks; coprime with the number of chunks
  uint parts;   // work-groups for each row
  uint k;       // the length of a row's final list,
  uint first;   // of which earlier rounds filled this many,
  uint count;   // and this round adds this many
  uint room;    // a power of two, at least twice `count` and at most ROOM
};
