# What ./dev up starts without --fleet.
# Models: A100-PCIE-40GB, A100-PCIE-80GB, A30, H100-SXM5-80GB, RTX-PRO-6000-Server and T4.
nodes:
  - name: gpu-a
    gpus: [A100-PCIE-40GB]
    fabric: true # the fabric can attach GPUs to this node
  - name: gpu-b
    gpus: [H100-SXM5-80GB]
pool: [A100-PCIE-40GB, A100-PCIE-40GB] # the fabric's spare GPUs
