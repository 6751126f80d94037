# Exactly this instance. Take a UUID from `kubectl get gpus -o wide`.
apiVersion: v1
kind: Pod
metadata:
  name: pinned
  annotations:
    migslot.io/mig-uuid: MIG-00000000-0000-0000-0000-000000000000
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        limits: {nvidia.com/gpu: 1}
