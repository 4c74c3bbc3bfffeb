# shellcheck shell=bash disable=SC2154
# Builds under sanitizers, each in a folder of its own inside the ordinary build's. It needs setup.sh.

kinds=(tflite ms npy cache nnapi nnrt)
fuzzing=$NNFERRY_BUILD_DIR/address
export UBSAN_OPTIONS=print_stacktrace=1 VK_ICD_FILENAMES=none

# sanitized_build FOLDER SANITIZERS TARGET...
sanitized_build() {
  local isa=neon
  [[ $(uname -m) != x86_64 ]] || isa=avx2
  need_packages build test sanitize
  CC=clang CXX=clang++ NNFERRY_BUILD_DIR=$NNFERRY_BUILD_DIR/$1 targets="${*:3}" build ON \
    -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only" -DNNFERRY_SANITIZE="$2" \
    -DNNFERRY_ISAS=$isa
}

build_for_fuzzing() {
  sanitized_build address address,undefined,fuzzer-no-link all
}

# fuzz KIND [LIBFUZZER OPTION...]
fuzz() {
  local kind=$1 program=$1
  [[ -d $seeds/$kind ]] || die "there are no seeds in $seeds/$kind: scripts/test makes them"
  [[ $kind != tflite && $kind != ms ]] || program=model
  mkdir -p "$fuzzing/corpus/$kind" "$fuzzing/findings"
  "$fuzzing/fuzz/$program" -max_len=16384 -timeout=60 -artifact_prefix="$fuzzing/findings/$kind-" \
    "${@:2}" "$fuzzing/corpus/$kind" "$seeds/$kind"
}
