// One generation for every bit of a `Cells` at once: a word on a GPU, a vector of words on a CPU.
//
// Each row is summed horizontally once, and the sum serves the three rows that touch it. Conway's rule then
// takes two shifts and nine gates of three inputs. The includer provides INLINE, Cells and splat.

// Bit n says that n neighbours give birth, and bit 9 + n that they let a cell survive.
#define CONWAY (1U << 3 | 1U << (9 + 2) | 1U << (9 + 3))

#define PARITY(a, b, c) ((a) ^ (b) ^ (c))
#define MAJORITY(a, b, c) (((a) & (b)) | ((c) & ((a) | (b))))
#define EXACTLY_ONE(a, b, c) (PARITY(a, b, c) & ~((a) & (b)))
#define CHOOSE(which, yes, no) ((no) ^ ((which) & ((yes) ^ (no))))
#define AND_EITHER(a, b, c) ((a) & ((b) | (c)))
// Also true of a total of 0, which neither an odd total nor a live centre can go with.
#define THREE_OR_FOUR(one_carry, four, odd) CHOOSE(odd, (one_carry) & ~(four), ~((one_carry) ^ (four)))

// NVIDIA's compiler regroups expressions into more gates than these, so it is given their truth tables.
#if NVIDIA_SM >= 50
#define GATE(result, formula, a, b, c) \
  Cells result;                        \
  asm("lop3.b32 %0, %1, %2, %3, %4;"   \
      : "=r"(result)                   \
      : "r"(a), "r"(b), "r"(c), "n"(formula(0xf0, 0xcc, 0xaa) & 0xff))
#else
#define GATE(result, formula, a, b, c) const Cells result = formula(a, b, c)
#endif

// The live cells among each cell and the two beside it.
struct Sum {
  Cells ones;
  Cells twos;
};

INLINE struct Sum sum_of(Cells west, Cells centre, Cells east) {
  GATE(ones, PARITY, west, centre, east);
  GATE(twos, MAJORITY, west, centre, east);
  const struct Sum sum = {ones, twos};
  return sum;
}

// The next state of a cell with `total` live cells in its 3 x 3 neighbourhood.
INLINE Cells fate(uint rule, uint total, Cells centre) {
  const Cells born = splat(total < 9 && (rule >> total & 1) != 0 ? ~0U : 0U);
  const Cells survives = splat(total > 0 && (rule >> (8 + total) & 1) != 0 ? ~0U : 0U);
  return CHOOSE(centre, survives, born);
}

INLINE Cells fate_of_pair(uint rule, uint even_total, Cells odd, Cells centre) {
  return CHOOSE(odd, fate(rule, even_total + 1, centre), fate(rule, even_total, centre));
}

INLINE Cells next_cells(uint rule, struct Sum above, struct Sum here, struct Sum below, Cells centre) {
  // The total is odd + 2 * (carry + two) + 4 * four.
  GATE(odd, PARITY, above.ones, here.ones, below.ones);
  GATE(carry, MAJORITY, above.ones, here.ones, below.ones);
  GATE(two, PARITY, above.twos, here.twos, below.twos);
  GATE(four, MAJORITY, above.twos, here.twos, below.twos);
  if (rule == CONWAY) {
    GATE(one_carry, EXACTLY_ONE, four, two, carry);
    GATE(three_or_four, THREE_OR_FOUR, one_carry, four, odd);
    GATE(alive, AND_EITHER, three_or_four, centre, odd);
    return alive;
  }
  const Cells to_3 =
      CHOOSE(carry ^ two, fate_of_pair(rule, 2, odd, centre), fate_of_pair(rule, 0, odd, centre));
  const Cells to_7 =
      CHOOSE(carry ^ two, fate_of_pair(rule, 6, odd, centre), fate_of_pair(rule, 4, odd, centre));
  return CHOOSE(carry & two & four, fate_of_pair(rule, 8, odd, centre),
                CHOOSE((carry & two) ^ four, to_7, to_3));
}
