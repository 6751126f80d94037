# Pods in the shapes that these projects give theirs, with a stand-in image.
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: nvidia}
handler: runc
---
apiVersion: v1
kind: Pod
metadata: {name: kserve}
spec:
  nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-PCIE-40GB-MIG-2g.10gb}
  initContainers:
    - name: storage-initializer
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
  containers:
    - name: kserve-container
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/gpu: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/gpu: "1"}
    - name: queue-proxy
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources: {requests: {cpu: 25m}}
---
apiVersion: v1
kind: Pod
metadata: {name: kubeflow}
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  volumes: [{name: shm, emptyDir: {medium: Memory}}]
  initContainers:
    - name: istio-init
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
  containers:
    - name: istio-proxy
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
    - name: notebook
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/mig-1g.5gb: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/mig-1g.5gb: "1"}
      volumeMounts: [{name: shm, mountPath: /dev/shm}]
---
apiVersion: v1
kind: Pod
metadata: {name: jupyterhub}
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  restartPolicy: OnFailure
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          preference:
            matchExpressions: [{key: hub.jupyter.org/node-purpose, operator: In, values: [user]}]
  initContainers:
    - name: block-cloud-metadata
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
  containers:
    - name: notebook
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/mig-1g.5gb: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/mig-1g.5gb: "1"}
      env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]
---
apiVersion: v1
kind: Pod
metadata: {name: ray}
spec:
  runtimeClassName: nvidia
  volumes: [{name: shm, emptyDir: {medium: Memory}}]
  initContainers:
    - name: wait-gcs-ready
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/mig-1g.5gb: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/mig-1g.5gb: "1"}
  containers:
    - name: ray-worker
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/mig-1g.5gb: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/mig-1g.5gb: "1"}
      volumeMounts: [{name: shm, mountPath: /dev/shm}]
---
apiVersion: v1
kind: Pod
metadata: {name: vllm}
spec:
  runtimeClassName: nvidia
  volumes: [{name: shm, emptyDir: {medium: Memory}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: nvidia.com/gpu.product, operator: In, values: [NVIDIA-H100-80GB-HBM3]}]
  initContainers:
    - name: wait-download-model
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
  containers:
    - name: vllm
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']
      resources:
        requests: {cpu: 10m, memory: 16Mi, nvidia.com/gpu: "1"}
        limits: {cpu: "1", memory: 64Mi, nvidia.com/gpu: "1"}
      volumeMounts: [{name: shm, mountPath: /dev/shm}]
