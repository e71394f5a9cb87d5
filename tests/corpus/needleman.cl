// polykern run: --global 128 --local 16 --arg random:u8:8x16:0..3 --arg random:u8:8x16:0..3 --arg out:scores.npy:i32:8x16x16 --arg 2
// Aligns pairs of short sequences along anti-diagonals.
#define BLOCK 16
#define SCORE(i, j) table[(i) * (BLOCK + 1) + (j)]

__constant char kMatch[4][4] = {{5, -4, -1, -4}, {-4, 5, -4, -1}, {-1, -4, 5, -4}, {-4, -1, -4, 5}};

int maximum(int a, int b, int c) { return max(a, max(b, c)); }

__kernel void align(__global const uchar* left, __global const uchar* top, __global int* scores, int gap) {
  __local int table[(BLOCK + 1) * (BLOCK + 1)];
  const int i = get_local_id(0) + 1, base = get_group_id(0) * BLOCK;
  if (i == 1) SCORE(0, 0) = 0;
  SCORE(i, 0) = SCORE(0, i) = -i * gap;
  for (int diagonal = 2; diagonal <= 2 * BLOCK; diagonal++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int j = diagonal - i;
    if (j >= 1 && j <= BLOCK) {
      SCORE(i, j) = maximum(SCORE(i - 1, j - 1) + kMatch[left[base + i - 1]][top[base + j - 1]],
                            SCORE(i - 1, j) - gap, SCORE(i, j - 1) - gap);
      scores[(base + i - 1) * BLOCK + j - 1] = SCORE(i, j);
    }
  }
}
