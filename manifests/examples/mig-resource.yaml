# One 1g.5gb instance of any model that has that profile.
apiVersion: v1
kind: Pod
metadata:
  name: mig-resource
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: localhost/migslot/workload:dev
      command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=']
      resources:
        limits: {nvidia.com/mig-1g.5gb: 1}
