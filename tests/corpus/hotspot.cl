// polykern run: --global 64,48 --local 16,8 --arg random:f32:48x64:300..350 --arg random:f32:48x64:0..1 --arg out:next.npy:f32:48x64 --arg 64 --arg 48 --arg 0.05
// One step of heat flow over a chip, through a tile with a halo.
#define TILE_X 16
#define TILE_Y 8
#define AMBIENT 300.0f

__kernel __attribute__((reqd_work_group_size(TILE_X, TILE_Y, 1))) void hotspot(__global const float* heat,
                                                                               __global const float* power,
                                                                               __global float* next,
                                                                               int width, int height,
                                                                               float rate) {
  __local float tile[TILE_Y + 2][TILE_X + 2];
  const int tx = get_local_id(0), ty = get_local_id(1);
  for (int y = ty; y < TILE_Y + 2; y += TILE_Y) {
    for (int x = tx; x < TILE_X + 2; x += TILE_X) {
      const int column = clamp((int)get_group_id(0) * TILE_X + x - 1, 0, width - 1);
      const int row = clamp((int)get_group_id(1) * TILE_Y + y - 1, 0, height - 1);
      tile[y][x] = heat[mad24(row, width, column)];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const size_t at = get_global_id(1) * width + get_global_id(0);
  const float here = tile[ty + 1][tx + 1];
  const float around = tile[ty][tx + 1] + tile[ty + 2][tx + 1] + tile[ty + 1][tx] + tile[ty + 1][tx + 2];
  next[at] = here + rate * (power[at] + around - 4 * here + 0.1f * (AMBIENT - here));
}
