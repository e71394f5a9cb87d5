// polykern run: --global 256 --local 64 --arg random:i32:20x256:0..9 --arg out:cost.npy:i32:256 --arg local:256 --arg local:256 --arg 20
// The cheapest path down each strip of a grid, in two local rows that swap.
#define MIN(a, b) ((a) <= (b) ? (a) : (b))

kernel void pathfinder(global const int* wall, global int* cost, local int* previous, local int* current,
                       int rows) {
  int x = get_local_id(0), last = get_local_size(0) - 1;
  previous[x] = 0;
  for (int row = 0; row < rows; row++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    current[x] = MIN(MIN(previous[max(x - 1, 0)], previous[x]), previous[min(x + 1, last)]) +
                 wall[row * get_global_size(0) + get_global_id(0)];
    local int* swap = previous;
    previous = current;
    current = swap;
  }
  cost[get_global_id(0)] = previous[x];
}
