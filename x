#!/usr/bin/env bash
# usage: ./x COMMAND
#
#   serve [TRUNK ARGS]  build the page and serve it on http://127.0.0.1:8080
#   test                format, lints, native tests, the manual's types, browser and end-to-end tests
#   build               the static site in dist/, with the one-file dist/spillscope.html
#   package             the npm package in pkg/
#   cli                 the command, with the page inside, as target/release/spillscope
#   conformance         compare with an installed LLVM 22, and with the CUDA tools
#   tables              write core/tables again from an installed LLVM 22
#   bench [ARGS]        every benchmark, each given ARGS
#
# Missing tools are installed under ~/.cache/spillscope.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/spillscope
tools=$cache/env
wasm=wasm32-unknown-unknown
# ~/.cargo/bin goes last: a rustup there may lack the wasm target.
export PATH=$tools/bin:$PATH:$HOME/.cargo/bin TRUNK_SKIP_VERSION_CHECK=true

has() { command -v "$1" >/dev/null; }
say() { printf 'x: %s\n' "$*" >&2; }
fail() { say "$@" && exit 1; }
pinned() { sed -n "s/^  - $1=//p" environment.yml; }

# Prints those of the named tools that are absent.
missing() {
  for tool; do
    case $tool in
      "$wasm") [[ -d $(rustc --print target-libdir --target $wasm 2>/dev/null) ]] ;;
      browser) [[ $(browsers) ]] ;;
      *) has "$tool" ;;
    esac || echo "$tool"
  done
}

browsers() {
  if has chromedriver; then echo chrome; fi
  if has geckodriver && firefox --version >/dev/null 2>&1; then echo firefox; fi
}

# Prints the conda packages, as pinned, that provide the named tools.
packages_of() {
  local names
  for tool; do
    case $tool in
      cargo | "$wasm") names=(rust "rust-std-$wasm") ;;
      wasm-opt) names=(binaryen) ;;
      browser) names=(firefox geckodriver) ;;
      npm) names=(nodejs) ;;
      *) names=("$tool") ;;
    esac
    for name in "${names[@]}"; do echo "$name=$(pinned "$name")"; done
  done
}

install() {
  say "installing $* under $tools"
  for conda in micromamba mamba conda; do
    has $conda || continue
    local verb=create packages
    [[ ! -d $tools/conda-meta ]] || verb=install
    read -ra packages <<<"$(packages_of "$@" | sort -u | xargs)"
    $conda $verb --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}"
    return
  done
  has rustup || fail "install micromamba (https://mamba.readthedocs.io) or rustup (https://rustup.rs), then run this again"
  for tool; do
    case $tool in
      "$wasm") rustup target add $wasm ;;
      trunk | wasm-pack) cargo install "$tool" --debug --version "$(pinned "$tool")" --locked --root "$tools" ;;
      wasm-opt) cargo install wasm-opt --locked --root "$tools" ;;
    esac
  done
}

need() {
  local absent
  read -ra absent <<<"$(missing "$@" | xargs)"
  [[ ${#absent[@]} == 0 ]] && return
  install "${absent[@]}"
  hash -r
  read -ra absent <<<"$(missing "$@" | xargs)"
  [[ ${#absent[@]} == 0 ]] ||
    fail "please install: ${absent[*]} (a browser is Chromium with chromedriver, or Firefox with geckodriver)"
}

need_wasm() {
  need cargo $wasm wasm-opt "$@"
  cargo fetch --quiet
  # The command must be the very version of the library.
  local version
  version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
  [[ $(wasm-bindgen --version 2>/dev/null) != *" $version" ]] || return 0
  say "compiling wasm-bindgen $version, which no conda package has; this is done once"
  # Its default feature is TLS, which a test runner on this machine has no use for.
  cargo install wasm-bindgen-cli --debug --config profile.dev.debug=false --no-default-features \
    --version "$version" --locked --force --root "$tools"
}

need_llvm() {
  need cargo
  has llc-22 || fail "needs LLVM 22 and the other Debian packages that .ci/run lists"
}

# NVIDIA's compiler and disassemblers, which need no GPU. They are large, and so have a prefix of their own.
need_cuda() {
  export PATH=$PATH:$cache/cuda/bin
  [[ $(missing nvcc nvdisasm cuobjdump) ]] || return 0
  has micromamba || fail "install micromamba (https://mamba.readthedocs.io) or the CUDA toolkit, then run this again"
  say "installing the CUDA tools under $cache/cuda"
  micromamba create --yes --quiet --prefix "$cache/cuda" --override-channels --channel conda-forge cuda-version=12.9 \
    cuda-nvcc-impl cuda-nvcc-tools cuda-nvvm-tools cuda-nvvm-impl cuda-nvdisasm cuda-cuobjdump cuda-cudart-dev \
    "cuda-crt-dev_linux-$(uname -m | sed s/x86_//)" cuda-cccl
}

# Makes an npm package available to the tests and benchmarks.
need_npm_package() {
  need npm
  export SPILLSCOPE_NODE_MODULES=$cache/node_modules
  grep -qs "\"version\": \"$2\"" "$SPILLSCOPE_NODE_MODULES/$1/package.json" ||
    npm install --prefix "$cache" --ignore-scripts --no-audit --no-fund --save-exact "$1@$2"
}

# Bundles the editor, which the page fetches when it is first used.
editor() {
  need npm
  [[ web/editor/node_modules/.package-lock.json -nt web/editor/package-lock.json ]] || npm ci --prefix web/editor
  npm run --silent --prefix web/editor bundle
}

data_url() { printf 'data:%s;base64,' "$1" && base64 <"$2" | tr -d '\n'; }

# Prints dist/index.html with a data: URL in place of each file that it loads.
one_file() {
  local line script module
  script=$(echo dist/*.js) module=$(echo dist/*.wasm)
  sed -E 's/<link rel="(module)?preload"[^>]*>//g' dist/index.html | while IFS= read -r line; do
    case $line in
      *"./${script#dist/}"*) echo "${line%%./*}$(data_url text/javascript "$script")${line##*.js}" ;;
      *"./${module#dist/}"*) echo "${line%%./*}$(data_url application/wasm "$module")${line##*.wasm}" ;;
      *"<!-- assets -->"*)
        for asset in dist/*/*; do
          echo "<link data-asset=\"${asset#dist/}\" href=\"$(data_url text/plain "$asset")\">"
        done
        ;;
      *) printf '%s\n' "$line" ;;
    esac
  done
}

# Runs a program that drives dist/ in a browser.
on_site() { SPILLSCOPE_BROWSER=$(browsers | sed -n 1p) cargo run --quiet -p spillscope-site --bin "$1" -- "${@:2}"; }

# Puts a checksum in the engine's addresses, so that a browser's cache cannot give a new page an old engine.
stamp_engine() {
  local sum page
  sum=$(cat dist/engine/* | cksum)
  page=$(sed -E "s|href=\"(engine/[^\"]*)\"|data-asset=\"\1\" href=\"\1?${sum%% *}\"|" dist/index.html)
  printf '%s\n' "$page" >dist/index.html
}

build() {
  need_wasm trunk
  editor
  trunk build --release
  stamp_engine
  one_file >dist/spillscope.html
}

package() {
  need_wasm wasm-pack
  wasm-pack build web/bindings --target web --mode no-install --out-dir "$PWD/pkg" --out-name spillscope
}

cli() {
  build
  cargo build --release -p spillscope-cli --features page
  say "built ${CARGO_TARGET_DIR:-target}/release/spillscope"
}

# Installs the command by git URL from a copy of the tree, and runs it outside the checkout.
check_install() (
  local folder
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  git init --quiet "$folder/copy"
  git ls-files -z | tar --null --files-from - --create | tar --extract --directory "$folder/copy"
  git -C "$folder/copy" add --all
  git -C "$folder/copy" -c user.name=x -c user.email=x@localhost commit --quiet --no-gpg-sign --message copy
  cp tests/sources/costs/interpreter.c "$folder"
  cd "$folder"
  cargo install --quiet --git "file://$folder/copy" --root . --debug --locked spillscope-cli
  [[ $(bin/spillscope report -- gcc -O2 -c interpreter.c) == *"each trip of the loop at interpreter.c"* ]] ||
    fail "the installed command gave no report"
  [[ $(bin/spillscope open interpreter.c 2>&1) == *"./x cli"* ]] || fail "open does not say how to get the page"
)

lint() {
  cargo fmt --all --check
  cargo clippy --workspace --all-targets --locked -- -D warnings
  cargo clippy -p spillscope-web -p spillscope --all-targets --target $wasm -- -D warnings
  cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
  cargo clippy --manifest-path tests/fuzz/Cargo.toml --no-default-features -- -D warnings
  editor
  npm run --silent --prefix web/editor check
  shellcheck x .ci/run core/tools/tables
}

# Lints the tool that writes the instruction tables, and checks that they are what it writes.
check_tables() {
  local fresh
  clang-format-22 --dry-run --Werror core/tools/isa.cpp core/tools/forms.h
  clang-tidy-22 --quiet core/tools/isa.cpp -- -std=c++20 -isystem "$(llvm-config-22 --includedir)"
  fresh=$(mktemp -d)
  core/tools/tables "$fresh"
  diff --recursive --brief "$fresh" core/tables || fail "run ./x tables"
  rm -r "$fresh"
}

# Checks the manual's JavaScript examples, and some real results, against the package's types.
check_examples() {
  need_npm_package typescript 7.0.2
  need_npm_package @types/node 26.6.6
  local project
  project=$(mktemp -d)
  wasm-pack build web/bindings --dev --target web --mode no-install --out-name spillscope \
    --out-dir "$project/node_modules/spillscope"
  # An example's file is named after the page and the line of its opening fence.
  awk -v project="$project" '
    /^```/ { example = "" }
    example { print >example }
    /^```js$/ { page = FILENAME; sub(".*/", "", page); example = project "/" page "-" FNR ".mjs" }
  ' README.md docs/*.md
  [[ $(echo "$project"/*.mjs) ]] || fail "the manual has no JavaScript example"
  cp tests/manual/* "$project"
  node "$project/results.mjs" >"$project/returned.mts"
  "$SPILLSCOPE_NODE_MODULES/.bin/tsc" --project "$project" --typeRoots "$SPILLSCOPE_NODE_MODULES/@types"
  rm -r "$project"
}

test_in() {
  local log
  log=$(mktemp)
  wasm-pack test --headless "--$1" --mode no-install web 2>&1 | tee "$log"
  # A test file that does not ask for a browser is skipped, and the run still succeeds.
  grep -Eq 'test result: ok\. [1-9][0-9]* passed' "$log" || fail "no test ran in $1"
  rm "$log"
  SPILLSCOPE_BROWSER=$1 cargo test -p spillscope-site -- --ignored --test-threads 1
}

command=${1:-}
shift || true
case $command in
  serve)
    need_wasm trunk
    editor
    say "compiling the page, which takes about three minutes the first time; --release gives a faster page, later"
    trunk serve "$@"
    ;;
  test)
    need_wasm trunk wasm-pack shellcheck browser
    need_npm_package axe-core 4.14.1
    lint
    cargo test --workspace --exclude spillscope-web
    check_examples
    package
    cargo test -p spillscope-tests --test package -- --ignored
    build
    cargo test -p spillscope-cli --features page --test command open::
    for browser in $(browsers); do WASM_BINDGEN_TEST_TIMEOUT=300 test_in "$browser"; done
    ;;
  build) build ;;
  package) package ;;
  cli) cli ;;
  conformance)
    need_llvm
    need_cuda
    check_tables
    cargo test -p spillscope-tests --test 'conformance_*' --no-fail-fast -- --ignored "$@"
    cargo test -p spillscope-cli --test command -- --ignored "$@"
    [[ $# != 0 ]] || check_install
    ;;
  tables) core/tools/tables core/tables ;;
  bench)
    need_llvm
    package
    for bench in tests/src/bin/bench_*.rs; do
      cargo run --quiet --release -p spillscope-tests --bin "$(basename "$bench" .rs)" -- "$@"
    done
    need browser
    need_npm_package monaco-editor 0.58.0
    build
    for bench in tests/site/src/bin/bench_*.rs; do on_site "$(basename "$bench" .rs)" "$@"; done
    ;;
  *) sed -n '2,13s/^# \{0,1\}//p' x >&2 && exit 2 ;;
esac
