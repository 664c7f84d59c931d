# Tests code that is written for a GPU on a runner that has none. Copy this into .github/workflows/.
name: GPU code on a CPU
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    env:
      LOCKSTEP_KERNEL_SHAPE: gpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/pocl
            ~/.cache/lockstep
          key: kernels-${{ github.sha }}
          restore-keys: kernels-
      - name: Install the OpenCL driver for CPUs
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends pocl-opencl-icd
      - name: Install Lockstep
        run: pip install "$WHEEL" pytest
        env:
          WHEEL: ${{ vars.LOCKSTEP_WHEEL }}
      - name: Test
        run: |
          lockstep doctor
          pytest
