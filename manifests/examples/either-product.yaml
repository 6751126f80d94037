# 20 GB on an A100 or an H100, and rather on the H100.
apiVersion: v1
kind: Pod
metadata:
  name: either-product
spec:
  restartPolicy: Never
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - key: nvidia.com/gpu.product
                operator: In
                values: [NVIDIA-A100-PCIE-40GB-MIG-3g.20gb, NVIDIA-H100-80GB-HBM3-MIG-2g.20gb]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          preference:
            matchExpressions:
              - {key: nvidia.com/gpu.family, operator: In, values: [hopper]}
  containers:
    - name: main
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        limits: {nvidia.com/gpu: 1}
