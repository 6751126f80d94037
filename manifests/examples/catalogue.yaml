# For migslot.fabric.catalogue: models in the fabric that migslot does not know by itself.
models:
  - product: Tesla T4 # as `nvidia-smi -L` names it
    family: turing
    pciDeviceId: "1eb8"
    memoryMiB: 15360
  - product: NVIDIA H100 NVL
    family: hopper
    pciDeviceId: "2321"
    memoryMiB: 95830
    # From `nvidia-smi mig -lgip` and `-lgipp`. maxCount defaults to the number of starts.
    profiles:
      - {name: 1g.12gb, memoryMiB: 11008, size: 1, starts: [0, 1, 2, 3, 4, 5, 6]}
      - {name: 1g.12gb+me, memoryMiB: 11008, size: 1, starts: [0, 1, 2, 3, 4, 5, 6], maxCount: 1}
      - {name: 1g.24gb, memoryMiB: 22144, size: 2, starts: [0, 2, 4, 6]}
      - {name: 2g.24gb, memoryMiB: 22144, size: 2, starts: [0, 2, 4]}
      - {name: 3g.47gb, memoryMiB: 47488, size: 4, starts: [0, 4]}
      - {name: 4g.47gb, memoryMiB: 47488, size: 4, starts: [0]}
      - {name: 7g.94gb, memoryMiB: 95360, size: 8, starts: [0]}
