// The parameters of every fractal kernel. A launch computes `rows` whole rows of the image, from `top`, and
// stores them densely from counts[offset]. With KEEPS_LAST, it stores each orbit's last z within the limit
// too.
#define VIEW_PARAMETERS                                                                                     \
  ulong offset, uint width, uint top, uint rows, uint iterations, T middle_column, T middle_row, T spacing, \
      T centre_re, T centre_im, T c_re, T c_im
