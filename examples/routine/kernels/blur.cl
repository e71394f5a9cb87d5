// The mean of each pixel's neighbourhood, with the image's edges repeated. `image` has `rows` rows. The first
// `above` of them are halo, and the next `height` are those of `result`.
#define SIDE (2 * RADIUS + 1)

float pixel(__global const float* image, int x, int y, int width, int rows) {
  return image[(size_t)clamp(y, 0, rows - 1) * width + clamp(x, 0, width - 1)];
}

__kernel void plain(__global float* result, __global const float* image, int width, int height, int above,
                    int rows) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy)
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) sum += pixel(image, x + dx, above + y + dy, width, rows);
  result[(size_t)y * width + x] = sum / (SIDE * SIDE);
}

#ifdef TILE_X
// A work-group sums along the rows of its tile into local memory, and then down the columns.
__kernel void tiled(__global float* result, __global const float* image, int width, int height, int above,
                    int rows) {
  __local float row_sums[TILE_Y + 2 * RADIUS][TILE_X];
  const int x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), line = get_local_id(1);
  for (int row = line; row < TILE_Y + 2 * RADIUS; row += TILE_Y) {
    const int source_row = above + y - line + row - RADIUS;
    float sum = 0;
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) sum += pixel(image, x + dx, source_row, width, rows);
    row_sums[row][column] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int dy = 0; dy < SIDE; ++dy) sum += row_sums[line + dy][column];
  if (x < width && y < height) result[(size_t)y * width + x] = sum / (SIDE * SIDE);
}
#endif
