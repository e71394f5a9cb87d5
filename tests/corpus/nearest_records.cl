// polykern run: --global 256 --arg random:f32:256x4:-90..90 --arg out:distances.npy:f32:256 --arg 30.5,-12.25
// Structs whose members are named like vector components, beside real vectors.
typedef struct Range {
  float lo, hi;
} Range;
typedef struct {
  float2 xy;
  Range x;
} Record;

__kernel void nearest(__global const Record* records, __global float* distances, float2 target) {
  __global const Record* record = records + get_global_id(0);
  Record copy = *record;
  copy.x = (Range){fmin(record->x.lo, record->x.hi), fmax(record->x.lo, record->x.hi)};
  copy.xy.x += target.hi;
  copy.xy.xy -= target.yx;
  distances[get_global_id(0)] = distance(copy.xy, target) + hypot(record->xy.lo, copy.x.hi - copy.x.lo);
}
