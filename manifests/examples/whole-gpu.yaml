# A whole GPU with more than 60 GiB, with MIG off.
apiVersion: v1
kind: Pod
metadata:
  name: whole-gpu
spec:
  restartPolicy: Never
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: nvidia.com/gpu.memory, operator: Gt, values: ["61440"]}
  containers:
    - name: main
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        limits: {nvidia.com/gpu: 1}
