// polykern run: --global 256 --local 64 --arg out:ends.npy:i64:256 --arg 20240229 --arg 100
// 64-bit generator state in a struct, a switch on an enum, and a volatile vector.
typedef struct {
  ulong state, increment;
} Generator;
enum Move { kEast, kNorth, kWest, kSouth };

static uint draw(Generator* g) {
  const ulong old = g->state;
  g->state = old * 6364136223846793005UL + g->increment;
  const uint mixed = ((old >> 18u) ^ old) >> 27u, turn = old >> 59u;
  return (mixed >> turn) | (mixed << -turn);
}

__kernel void walk(__global long* ends, ulong seed, ushort steps) {
  __local volatile int2 places[64];
  Generator generator = {.state = seed, .increment = 2 * get_global_id(0) + 1};
  volatile __local int2* place = places + get_local_id(0);
  *place = (int2)(0, 0);
  while (steps--) {
    enum Move move = draw(&generator) % 4;
    switch (move) {
      case kEast:
        (*place).x++;
        break;
      case kNorth:
        *place += (int2)(0, 1);
        break;
      case kWest:
        --(*place).x;
        break;
      default:
        *place = *place - (int2)(0, 1);
    }
  }
  const int2 end = *place;
  ends[get_global_id(0)] = as_long(end);
}
