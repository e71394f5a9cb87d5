#!/usr/bin/env bash
# Uses every subcommand, flag and JSON key of the release, as a script written against it would. Never edit it.
# Usage: commands.sh POLYKERN flags|devices|workloads|kernels|simulator|measuring|stored|mpi
set -euo pipefail
polykern=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export POLYKERN_CACHE_DIR=$folder/cache XDG_CONFIG_HOME=$folder/config
unset POLYKERN_DEVICE
launcher=()

fail() {
  echo "after polykern ${last[*]}: $*" >&2
  cat out err >&2
  exit 1
}

# Usage: exits STATUS ARGUMENT...
exits() {
  local status=0
  last=("${@:2}")
  "${launcher[@]}" "$polykern" "${last[@]}" >out 2>err || status=$?
  ((status == $1)) || fail "the status is $status, not $1"
}

# Usage: is CONDITION [FILE]
is() { jq -e "$1" "${2:-out}" >/dev/null || fail "not so: $1"; }

# Usage: has PATH KEY...   There is something at the path, and all of it has those keys.
has() { is "[$1] | length > 0 and all(.[]; (\"${*:2}\" / \" \") - keys == [])"; }

json() {
  exits 0 "$@" --json
  is '.schema == 1 and (.version | type == "string") and (.notes | type == "array")'
}

computes() {
  json "$@"
  has . device variant variant_parameters source kernel_seconds total_seconds build_seconds pieces shares
  has '.shares[]' device fraction variant
}

verifies() {
  computes "$@" --verify
  is '.verified == true and (.verification | type == "string")'
}

# Usage: holds FILE LINE...
holds() { [[ $(<"$1") == "$(printf '%s\n' "${@:2}")" ]] || fail "$1 holds $(<"$1")"; }

mentions() { grep -qF -- "$2" "$1" || fail "$1 lacks $2"; }

device_keys=(id name backend type vendor platform architecture api_version driver_version compute_units memory_bytes)
csv_header=host,workload,parameters,device,device_name,implementation,variant,status,verification,kernel_seconds
csv_header+=,kernel_low_seconds,kernel_high_seconds,total_seconds,build_seconds,rate,rate_unit,speedup,share_of_limit

has_machine() {
  has .machine host system processor memory_bytes devices
  has '.machine.devices[]' "${device_keys[@]}"
}

has_results() {
  has "$1" workload parameters device device_name implementation variant variant_parameters source status verification notes
  has "$1 | select(.status == \"ok\")" {kernel,total}_{seconds,interval,samples} build_seconds rate rate_unit bytes \
    operations speedup share_of_limit above_limit pace_seconds
}

has_differences() {
  has "$1" output reference count first worst
  has "$1 | .first, .worst" index actual expected ulps
}

printf '1\n2\n3\n4\n' >x.txt
printf '1,2\n3,4.0\n' >a.csv

# flags.txt has the flags of each subcommand. The other parts run every one of them with some subcommand.
flags() {
  exits 0 --version
  exits 0 -h
  while read -r command flags; do
    exits 0 "$command" --help
    for flag in $flags; do grep -qE -- "(^ +|,)${flag}[ ,]" out || fail "$flag is gone"; done
  done <"$here/flags.txt"
  exits 2 reduce sum absent.txt --json
  is '.error | contains("absent.txt")'
  exits 3 reduce sum x.txt -d opencl:99
  exits 0 --device openmp --threads 2 --quiet reduce sum x.txt
  holds out 10
  exits 0 reduce max x.txt -d serial -q -v --verbose
  holds out 4
  POLYKERN_DEVICE=serial json reduce min x.txt
  is '.device == "serial" and .value == 1'
}

devices() {
  json devices
  has . auto auto_reason problems remarks
  has '.devices[]' "${device_keys[@]}" same_hardware
  json devices --full -d opencl
  has '.devices[]' "${device_keys[@]}" uuid pci_address clock_mhz vector_bytes max_allocation_bytes \
    {local_memory,constant_memory,cache,alignment}_bytes unified_memory max_group_size max_group_extents f16 f64 \
    f32_{denormals,exact_division,fused_multiply_add} images extensions details
  json devices --full
  is 'all(.devices[] | select(.backend == "cuda"); has("warp_width") and has("max_groups"))'
  mkdir vendors
  echo /absent/driver.so >vendors/absent.icd
  OCL_ICD_VENDORS=$folder/vendors json devices
  has '.problems[]' what fix
  # Its status depends on the machine's drivers.
  last=(doctor)
  "$polykern" doctor --timeout 300 --json >out 2>err || (($? == 1))
  has . problems remarks
  has '.devices[]' "${device_keys[@]}" works
  json peak -d serial --transfer-size 1M
  has_machine
  has '.results[]' device status {copy,read,{pageable,pinned}_{up,down}load}_bytes_per_second {f32,f64,i32}_per_second \
    {driver_round_trip,library_round_trip,launch_and_wait,bare_launch,library_launch}_seconds {transfer,library_copied}_bytes
  json bench add -d serial --size 1000 --seconds 0.001
  has '.machine.devices[].peak' {bytes,f32,f64}_per_second
}

workloads() {
  verifies add x.txt x.txt -d opencl --memory-limit 64M --variant plain --precision f32 --trace trace.json --output sum.txt
  holds sum.txt 2 4 6 8
  is 'any(.traceEvents[]; .cat == "kernel" and .ph == "X") and any(.traceEvents[]; .cat == "build")' trace.json
  json cache list
  has . folder
  has '.entries[]' key bytes program
  json cache clear
  is '.removed > 0'

  export POLYKERN_DEVICE=openmp
  verifies saxpy x.txt x.txt --alpha 0.5 -o z.npy
  verifies dot z.npy x.txt
  is '.value == 45'
  echo inf >infinite.txt
  computes reduce sum infinite.txt
  is '.value == "inf"'
  verifies matmul a.csv a.csv --transpose-a --transpose-b --alpha 2 --add a.csv --beta -1 --math exact --set DEPTH=64 -o c.csv
  is '.shape == [2, 2] and .math == "exact" and .variant_parameters.DEPTH == 64'
  holds c.csv 13,28 17,40
  verifies fractal julia --size 2x1 --iterations 9 --center 3,-1.5 --span 6 --c 0,0 --precision f64 -o counts.tsv
  is '.name == "julia" and .width == 2 and .height == 1 and .iterations == 9 and .precision == "f64"'
  holds counts.tsv $'9\t2'
  computes fractal --size 8 --palette ember -o picture.png
  mentions picture.png PNG
  verifies life --size 32x16 --seed 7 --generations 5 --rule B36/S23 --edges dead -o board.rle
  verifies life board.rle --generations 5
  is '.population == 122 and .width == 32 and .height == 16 and .generations == 5 and .rule == "B36/S23" and .edges == "dead"'
  printf '3\n1\n2\n' >keys.txt
  verifies sort keys.txt -o sorted.txt --indices order.txt
  is '.count == 3 and .precision == "f64"'
  holds sorted.txt 1 2 3
  holds order.txt 1 2 0
  echo 3,2 >query.csv
  verifies knn a.csv query.csv -k 2 -o nearest.csv --distances distances.csv
  is '.shape == [1, 2] and .precision == "f64"'
  holds nearest.csv 0,1
  holds distances.csv 2,2
  printf '1 1 1 1\n1 1 1 1\n' >grid.txt
  verifies sht analysis grid.txt --truncation 1 -o coefficients.npy
  is '.shape == [3] and .truncation == 1 and .grid == [2, 4] and .levels == 1'
  verifies sht synthesis coefficients.npy --grid 3x5 -o grid.npy
  computes reduce sum grid.npy
  is '.value - 15 | fabs < 1e-9'
}

kernels() {
  mkdir include
  echo '#define SHIFT 0' >include/shift.h
  cat >k.cl <<'END'
#include "shift.h"
kernel void scale(global const float* x, global float* y, float factor) {
  y[get_global_id(0)] = factor * x[get_global_id(0)] + SHIFT;
}
kernel void forms(global int* sum, global const int* drawn, global int* spare, local int* shared, int2 pair) {
  spare[0] = shared[0] = drawn[0] + pair.y;
  sum[0] += spare[0];
  printf("said\n");
}
END
  echo '__global__ void twin(const float* x, float* y, float factor) { y[threadIdx.x] = factor * x[threadIdx.x]; }' >k.cu
  printf '4\n8\n12\n16\n' >right.txt
  local scale=(k.cl -I include -D N=4 --kernel scale --global N --local N --arg in:x.txt --arg out:y.txt:f32:N --arg 2)
  local checks=(--steps 2 --swap 'x,y' --rtol 1e-6 --atol 0 --seed 3 --timeout 300)

  json run k.cl -I include --kernel scale -d opencl
  has . usage
  computes run "${scale[@]}" "${checks[@]}" -d opencl --expect y=right.txt --check --cl-options=-w --cuda-options=-w
  is '.kernel == "scale" and .differences == [] and (.details | has("local_memory_bytes"))'
  is '.details.registers // 0 | type == "number"'
  holds y.txt 4 8 12 16
  exits 1 run "${scale[@]}" -d opencl --expect y=right.txt --json
  has_differences '.differences[]'
  printf '20\n0\n0\n0\n' >sum.txt
  computes run "${scale[@]}" -d opencl --expect 2=sum.txt --compare-by y=sum
  computes run "${scale[@]}" -d opencl --divide x,y
  holds y.txt 2 4 6 8
  computes run k.cl -I include -D N=4 --kernel forms -d opencl --global 1 --arg inout:x.txt:sum.txt --arg random:i32:1:5..5 \
    --arg scratch:i32:1 --arg local:4 --arg 1,2
  is '.printed | contains("said")'
  holds sum.txt 8 2 3 4

  json compare "${scale[@]}" "${checks[@]}" -d opencl --seconds 0.001 -o compared.json
  has . reference
  has_machine
  has_results '.results[]'
  has '.results[].parameters' global local defines steps
  is '.results[0].status == "ok"' compared.json
  exits 1 compare "${scale[@]}" -d opencl --expect y=right.txt --json
  is '.results[0] | .status == "mismatch" and has("message")'
  has_differences '.results[0].differences[]'
  json compare "${scale[@]}" --seconds 0.001 --cuda k.cu --cuda-kernel twin --cuda-shared 0 --cuda-arg in:x.txt \
    --cuda-arg out:y.txt:f32:N --cuda-arg 2

  json tune "${scale[@]}" -d opencl --try UNUSED=1 --seconds 300
  has . tuning_file
  has '.results[]' workload device attempts winner
  has '.results[].winner' defines kernel_seconds
  has_results '.results[].attempts[]'
}

simulator() {
  echo 'kernel void count(global int* y) { y[get_global_id(0)] = get_global_id(0); }' >count.cl
  computes run count.cl --global 3 --arg out:y.txt:i32:3 --oclgrind
  holds y.txt 0 1 2
}

measuring() {
  local quick=(-d 'openmp,serial' --seconds 0.001)
  json bench add saxpy dot reduce "${quick[@]}" --size 100,1000 --precision f64 --peers -o results.json
  has_machine
  has_results '.results[]'
  is 'any(.results[]; .implementation == "copy")' results.json
  json bench fractal matmul life sort knn sht "${quick[@]}" --size 8 --name julia --iterations 9 --math exact --batch 2 \
    --transpose a --generations 2 --rule B36/S23 --edges dead --order equal --indices yes --queries 3 --dimensions 2 -k 2 \
    --levels 2 --grid 10x20 --variant plain --verify -o results.csv
  is '(.results | length == 12) and all(.results[]; .status == "ok")'
  has '[.results[].parameters] | add' size precision name iterations batch transpose generations rule edges order indices \
    queries dimensions k levels grid
  has '.results[] | select(.workload == "sht")' details
  mentions results.csv "$csv_header"
  json bench add -d opencl+openmp --size 100000 --seconds 0.001 --variant plain
  has '.results[0].shares[]' device fraction variant
  json study schedules --quick -d openmp -o study.md
  has . study findings varies results
  mentions study.md '|'

  # What is in effect cannot run, so there is a winner however noisy the machine. The candidates run out before the time.
  mkdir -p config/polykern
  echo '{"schema": 1, "entries": [{"routine": "life", "variant": "simd", "parameters": {"DEPTH": 0}}]}' \
    >config/polykern/tuning.json
  local search=(tune life -d openmp --size 32 --generations 1 --from-scratch --variant simd --set DEPTH=8 --seconds 300)
  json "${search[@]}"
  is '(.tuning_file | endswith("config/polykern/tuning.json")) and .results[0].stored'
  has '.results[]' workload device attempts problem stored winner
  has '.results[] | .attempts[-1], .winner' variant variant_parameters kernel_seconds
  json "${search[@]}"
  has '.results[]' default_seconds
}

# The release wrote these files.
stored() {
  json report "$here"/{bench,study,compare,mismatch}.json -o report.html
  has . files output
  mentions report.html '<svg'
  exits 0 report "$here/bench.json" -o report.csv
  # Columns may be added.
  paste -d '\n' "$here/bench.csv" report.csv | while read -r old && read -r new; do
    [[ $new, == "$old",* ]] || fail "the row $old became $new"
  done
  exits 0 report "$here/study.json" -o report.md
  mentions report.md "$(jq -r '.findings[0]' "$here/study.json")"
  for name in bench study compare; do
    json diff "$here/$name.json" "$here/$name.json" --threshold 5
    has '.changes[]' problem device implementation old_seconds new_seconds verdict
    is "(.changes | length == $(jq '.results | length' "$here/$name.json")) and all(.changes[]; .verdict == \"same\")"
  done
  jq '.results[0] |= (.kernel_seconds += 1 | .kernel_samples[] += 1) | .results[1].status = "mismatch" | del(.results[2])' \
    "$here/bench.json" >worse.json
  exits 1 diff "$here/bench.json" worse.json --json
  is '[.changes[].verdict] - ["same"] | sort == ["broken", "missing", "slower"]'
  json diff worse.json "$here/bench.json"
  is '[.changes[].verdict] - ["same"] | sort == ["added", "faster", "fixed"]'

  # As if it had been tuned on this machine's processor.
  json devices -d openmp
  mkdir -p config/polykern
  jq --argjson device "$(jq '.devices[0]' out)" '.entries[].for.device = $device.name' "$here/tuning.json" \
    >config/polykern/tuning.json
  for workload in matmul life; do
    json bench "$workload" -d openmp --size 256 --generations 8 --seconds 0.001
    is "(.results[0] | [.variant, .variant_parameters]) ==
      $(jq -c "first(.entries[] | select(.routine == \"$workload\")) | [.variant, .parameters]" "$here/tuning.json")"
    is 'all(.notes[]; contains("tuning") | not)'
  done
}

mpi() {
  launcher=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2)
  json devices --mpi -d openmp
  has '.devices[]' rank host chosen
  verifies matmul a.csv a.csv --mpi -d openmp -o c.csv
  is '.shares | length == 2'
  holds c.csv 7,10 15,22
}

"$2"
