#!/usr/bin/env bash
# Checks that several builds compute the same bits, and read each other's files.
# Usage: exchange.sh COMMAND COMMAND...
# A COMMAND is words between spaces that start polykern from any folder, such as "qemu-aarch64 /build/polykern".
# POLYKERN_DEVICE chooses the device, by default openmp, and a command may set its own: "env POLYKERN_DEVICE=...".
set -euo pipefail
shopt -s failglob

fail() {
  echo "exchange: $*" >&2
  exit 1
}
(($# >= 2)) || fail "give two or more commands"
commands=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export POLYKERN_DEVICE=${POLYKERN_DEVICE:-openmp}

# Runs the command whose number is in `system`, with a tuning file of its own. What it prints is left in said.txt.
polykern() {
  local words
  read -ra words <<<"${commands[system]}"
  XDG_CONFIG_HOME=$scratch/config-$system "${words[@]}" "$@" --quiet >said.txt ||
    fail "${commands[system]} $* failed: $(<said.txt)"
}

compared=0
same() {
  [[ -s $1 ]] || fail "$1 is empty or missing"
  cmp "$1" "$2" || fail "$1 and $2 differ; the folders are numbered from 0 for: $(printf '"%s" ' "${commands[@]}")"
  compared=$((compared + 1))
}

# Reals of every size, with what tells an unsigned char, a narrow long or another rounding from the right one.
awk 'BEGIN { srand(1); for (i = 0; i < 5000; ++i) printf "%.17g\n", (rand() - 0.5) * 10 ^ int(60 * rand() - 30)
             print "-0.0\n0\ninf\n-inf\nnan\n1e-40\n1e-45" }' >reals.txt
awk 'BEGIN { srand(2); for (i = 0; i < 5000; ++i) print int(256 * rand()) - 128 }' >bytes.txt
awk 'BEGIN { srand(3); for (i = 0; i < 5000; ++i) printf "%s%d%09d\n", i % 2 ? "-" : "", 1 + 9e8 * rand(), 1e9 * rand()
             print "9223372036854775807\n-9223372036854775808" }' >longs.txt

# Usage: write_fractals FOLDER
write_fractals() {
  local name precision
  for name in mandelbrot julia julia-rabbit julia-sine julia-rational julia-reciprocal; do
    for precision in f32 f64; do
      polykern fractal $name --size 131x67 --iterations 200 --precision $precision -o "$1/$name-$precision.npy"
    done
  done
  polykern fractal --size 131x67 --smooth -o "$1/smooth.npy"
  polykern fractal --size 131x67 --smooth --distance --samples 2 --bits 16 -o "$1/picture.png"
  polykern fractal --size 67x45 --formula 'z^3 + c*cos(z)' -o "$1/formula.npy"
  polykern fractal --size 67x45 --center 0,1 --span 1e-60 --iterations 2000 -o "$1/deep.npy"
  polykern fractal mandelbulb --size 48x32 -o "$1/solid.png"
  for name in fern lorenz buddhabrot; do polykern fractal $name --size 48x32 --quality 20 -o "$1/$name.png"; done
}

# Usage: write_files FOLDER
write_files() {
  local format type
  write_fractals "$1"
  for format in rle npy png; do polykern life --size 1100x70 --generations 50 -o "$1/life.$format"; done
  polykern life --size 99x33 --generations 9 --rule B36/S23 --edges dead -o "$1/highlife.rle"
  for type in f32 f64; do polykern sort reals.txt --precision $type -o "$1/$type.npy" --indices "$1/$type-order.npy"; done
  polykern sort bytes.txt --precision i8 --descending -o "$1/i8.npy" --indices "$1/i8-order.csv"
  polykern sort bytes.txt --precision f16 -o "$1/f16.npy"
  polykern sort longs.txt --precision i64 -o "$1/i64.npy"
  polykern sort longs.txt --precision i64 -o "$1/i64.txt"
  for type in f32 f64; do polykern sort reals.txt --precision $type -o "$1/$type.txt"; done
  python3 -m zipfile --create "$1.npz" "$1/f64.npy" "$1/i64.npy"
  polykern bench life --size 64 --generations 4 --seconds 0.01 -d openmp -o "$1.json"
  polykern report "$1.json" -o "$1.csv"

  # Only a winner is stored, so the tuner starts from a loser.
  mkdir -p "config-$system/polykern"
  echo '{"schema": 1, "entries": [{"routine": "life", "variant": "plain"}]}' >"config-$system/polykern/tuning.json"
  polykern tune life --size 256 --generations 8 --seconds 5 -d openmp
  mv "config-$system/polykern/tuning.json" "$1.tuning"
}

# Reads the files of another system, and compares what comes of them with that system's own. Usage: read_files FOLDER
read_files() {
  local format type to=read-$1-by-$system
  mkdir "$to"
  for type in f32 f64 i64; do
    polykern sort "$1/$type.npy" -o "$to/$type.txt"
    same "$to/$type.txt" "$1/$type.txt"
    polykern sort "$1/$type.txt" --precision $type -o "$to/$type.npy"
    same "$to/$type.npy" "$1/$type.npy"
  done
  for type in f64 i64; do
    polykern sort "$1.npz:$type" -o "$to/packed-$type.npy"
    same "$to/packed-$type.npy" "$1/$type.npy"
  done
  for format in rle npy; do
    polykern life "$1/life.$format" --generations 0 -o "$to/life-$format.png"
    same "$to/life-$format.png" "$1/life.png"
  done
  polykern fractal --from "$1/picture.png" -o "$to/picture.png"
  same "$to/picture.png" "$1/picture.png"
  polykern report "$1.json" -o "$to/results.csv"
  same "$to/results.csv" "$1.csv"

  # The winner's entry is widened to any CPU, and is made the only one with a variant that would not otherwise run.
  sed -E 's/"device": "[^"]*"/"type": "cpu"/; s/"plain"/"simd"/; t; s/"simd"/"plain"/' "$1.tuning" \
    >"config-$system/polykern/tuning.json"
  polykern life --size 256 --generations 8 -d openmp --json
  [[ $(jq -r .variant said.txt) == plain ]] || fail "${commands[system]} does not follow the tuning of $1"
  rm "config-$system/polykern/tuning.json"
}

for system in "${!commands[@]}"; do
  mkdir "$system"
  write_files "$system"
  ((system == 0)) || for file in 0/*; do same "$file" "$system/${file#0/}"; done
done
for system in "${!commands[@]}"; do
  for writer in "${!commands[@]}"; do ((writer == system)) || read_files "$writer"; done
done
echo "exchange: ${#commands[@]} systems agree in $compared comparisons"
