# One 3g.20gb instance of one model.
apiVersion: v1
kind: Pod
metadata:
  name: product
spec:
  restartPolicy: Never
  nodeSelector:
    nvidia.com/gpu.product: NVIDIA-A100-PCIE-40GB-MIG-3g.20gb
  containers:
    - name: main
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        limits: {nvidia.com/gpu: 1}
