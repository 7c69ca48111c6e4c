# The tools that ./x installs where micromamba, mamba or conda is present.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - trunk=0.21.14
  - wasm-pack=0.14.0
  - binaryen=121
  - firefox=157.0
  - geckodriver=0.37.1
  - shellcheck=0.11.0
  - nodejs=22
