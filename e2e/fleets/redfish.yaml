# Two nodes with no GPU of their own share a pool, and keep one spare attached.
nodes:
  - {name: gpu-a, fabric: true}
  - {name: gpu-b, fabric: true}
pool: [A100-PCIE-40GB, A100-PCIE-40GB, A30]
backend: redfish # or liqid, the default, or none
policy: {cool-down: 30s, spare-gpus: 1, max-gpus-per-node: 2}
