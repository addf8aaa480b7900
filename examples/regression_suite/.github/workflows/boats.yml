name: boats
on: [push, pull_request]

jobs:
  boats:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true # buoylab's source, at third_party/buoylab
          lfs: true # meshes
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install OpenCL on the CPU, for the opencl backend
        run: sudo apt-get update && sudo apt-get install -y pocl-opencl-icd
      - run: pip install ./third_party/buoylab pytest pytest-xdist
      - run: pytest -n auto --ignore=third_party --buoylab-require-backend --junitxml=boats.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: boats
          path: |
            boats.xml
            buoylab-failures/
