// Reduces or scans the middle axis of (outer, terms, inner). A task is one split of up to BAND neighbouring
// columns. With several splits, a first launch leaves their totals for the second.
#include "arrays/fold.h"
#include "arrays/spans.h"

typedef struct {
  ulong start;  // the first element
  ulong total;  // the first column's place among the totals
  uint split;
  uint terms;
  uint width;
} Band;

INLINE Band band_of(ulong task, Box box) {
  const ulong across = box.inner == 1 ? 1 : (box.inner + BAND - 1) / BAND;
  const ulong run = across == 1 ? task : task / across;
  const ulong column = (task - run * across) * BAND;
  const ulong slab = box.splits == 1 ? run : run / box.splits;
  const uint split = run - slab * box.splits;
  const Band band = {(slab * box.terms + split * box.span) * box.inner + column, run * box.inner + column,
                     split, (uint)min(box.span, box.terms - split * box.span),
                     (uint)min(box.inner - column, (ulong)BAND)};
  return band;
}

#if !SCANS

// The values and the places are apart, so that each is a vector.
#if FINDS_PLACE
#define TOTAL_AT(index) total_of(values[index], places[index])
#define SET_TOTAL(index, total) (values[index] = (total).value, places[index] = (total).place)
#else
#define TOTAL_AT(index) total_of(values[index], 0)
#define SET_TOTAL(index, total) values[index] = (total).value
#endif
#define JOIN_AT(index, term)                          \
  {                                                   \
    const Total both = joined(TOTAL_AT(index), term); \
    SET_TOTAL(index, both);                           \
  }

// Neighbours are paired, so that each comparison is of an earlier term with a later.
INLINE Total fold_short_row(const Operands* operands, Band band) {
  Total total = no_terms();
  FOR_RESULTS(band.start, band.terms, {
    Total tree[2 * LANES];
    FOR_EACH (lane, LANES) tree[lane] = total_of(results.first[lane], done + lane);
    FOR_EACH (pair, LANES - 1) tree[LANES + pair] = appended(tree[2 * pair], tree[2 * pair + 1]);
    total = joined(total, tree[2 * LANES - 2]);
  })
  return total;
}

INLINE Total fold_row(const Operands* operands, Band band) {
  // Spare lanes repeat the first, which cannot change a place.
  if (FINDS_PLACE && band.terms <= 2 * LANES) return fold_short_row(operands, band);
  Value values[LANES];
  uint places[LANES];
  FOR_EACH (lane, LANES) SET_TOTAL(lane, no_terms());
  FOR_RESULTS(band.start, band.terms,
              {FOR_LANES (lane) JOIN_AT(lane, total_of(results.first[lane], done + lane))})
#pragma unroll
  for (uint half_size = LANES / 2; half_size != 0; half_size /= 2)
    FOR_EACH (lane, half_size) JOIN_AT(lane, TOTAL_AT(lane + half_size))
  return TOTAL_AT(0);
}

__kernel void reduce(GLOBAL Output* result, GLOBAL Total* totals, Box box, PART divisor, ulong tasks,
                     ulong batch, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  FOR_TASKS (tasks, batch) {
    const Band band = band_of(task, box);
    Value values[BAND];
    uint places[BAND];
    if (box.inner == 1) {
      const Total total = fold_row(operands, band);
      SET_TOTAL(0, total);
    } else {
      for (uint column = 0; column < band.width; ++column) SET_TOTAL(column, no_terms());
      for (uint term = 0; term < band.terms; ++term) {
        FOR_RESULTS(band.start + term * box.inner, band.width,
                    {FOR_LANES (lane) JOIN_AT(done + lane, total_of(results.first[lane], term))})
      }
    }
    for (uint column = 0; column < band.width; ++column) {
      if (box.splits == 1) result[band.total + column] = finished(TOTAL_AT(column), totals, 0, box, divisor);
      if (box.splits != 1) totals[band.total + column] = TOTAL_AT(column);
    }
  }
}

// In runs of 64 splits, which keeps the rounding of a long sum small.
__kernel void finish(GLOBAL Output* result, GLOBAL const Total* totals, Box box, PART divisor, ulong tasks,
                     ulong batch) {
  FOR_TASKS (tasks, batch) {
    GLOBAL const Total* const mine = totals + task / box.inner * box.splits * box.inner + task % box.inner;
    Total total = no_terms();
    for (ulong first = 0; first < box.splits; first += 64) {
      Total of_run = no_terms();
      for (ulong split = first; split < min(first + 64, box.splits); ++split)
        of_run = joined(of_run, total_of(mine[split * box.inner].value, split));
      total = joined(total, of_run);
    }
    result[task] = finished(total, mine, box.inner, box, divisor);
  }
}

#else

// A running total is the sum of an old part and a recent one, which joins the old every `period` terms. A
// term is then never added to a total that is so much larger that it would be lost.
__kernel void scan(GLOBAL Output* result, GLOBAL Total* totals, Box box, uint period, int writes, ulong tasks,
                   ulong batch, OPERAND_PARAMETERS) {
  GATHER_OPERANDS;
  FOR_TASKS (tasks, batch) {
    const Band band = band_of(task, box);
    Total old[BAND];
    Total recent[BAND];
    for (uint column = 0; column < band.width; ++column) {
      old[column] = recent[column] = no_terms();
      for (uint behind = writes ? band.split : 0; behind != 0; --behind)
        old[column] = joined(old[column], totals[band.total + column - behind * box.inner]);
    }
    for (uint first = 0; first < band.terms; first += period) {
      const uint terms = min(period, band.terms - first);
      if (box.inner == 1) {
        // Each pack is scanned apart, so that the next need not wait for it.
        Total of_packs = no_terms();
        FOR_RESULTS(band.start + first, terms, {
          const Total before = joined(old[0], of_packs);
          Total in_pack = no_terms();
          FOR_LANES (lane) {
            in_pack = joined(in_pack, term_of(&results, lane));
            if (writes) result[band.start + first + done + lane] = as_output(joined(before, in_pack).value);
          }
          of_packs = joined(of_packs, in_pack);
        })
        recent[0] = of_packs;
      }
      for (uint term = first; box.inner > 1 && term < first + terms; ++term) {
        const ulong start = band.start + term * box.inner;
        FOR_RESULTS(start, band.width, {
          FOR_LANES (lane) recent[done + lane] = joined(recent[done + lane], term_of(&results, lane));
          if (writes) {
            FOR_LANES (lane)
              result[start + done + lane] = as_output(joined(old[done + lane], recent[done + lane]).value);
          }
        })
      }
      for (uint column = 0; column < band.width; ++column) {
        old[column] = joined(old[column], recent[column]);
        recent[column] = no_terms();
      }
    }
    for (uint column = 0; !writes && column < band.width; ++column) totals[band.total + column] = old[column];
  }
}

#endif
