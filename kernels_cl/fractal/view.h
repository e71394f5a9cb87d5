// What every fractal kernel is told. It computes `rows` whole rows of the image, from `top`, and stores them
// densely from counts[offset].
#define VIEW_PARAMETERS                                                                                    \
  ulong offset, uint width, uint top, uint rows, uint iterations, scalar middle_column, scalar middle_row, \
      scalar spacing, scalar centre_re, scalar centre_im, scalar c_re, scalar c_im
