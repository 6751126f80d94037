{{- $values := .Values.executor }}
{{- $this := list . "node-executor" $values -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "migslot.metadata" (list . "migslot-node-executor") | nindent 2 }}
spec:
  updateStrategy:
    # Two executors on one node would compete for its sockets and its driver.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {{ include "migslot.labels" "node-executor" }}
  template:
    metadata:
      labels: {{ include "migslot.labels" "node-executor" }}
    spec:
      {{- include "migslot.pod" $this | nindent 6 }}
      priorityClassName: migslot-node
      nodeSelector: {migslot.io/managed: "true"}
      # It must see the processes of other pods that use a GPU.
      hostPID: true
      containers:
        - {{ include "migslot.container" $this | indent 10 | trim }}
          args:
            - --migslot.host-root=/host
            - --migslot.kubelet-root=/var/lib/kubelet
            - --migslot.cdi-dir=/var/run/cdi
            - --migslot.delivery={{ $values.delivery }}
            - --migslot.observe-only={{ .Values.observeOnly }}
            {{- with $values.driverRoot }}
            - {{ print "--migslot.driver-root=" (clean (print "/host" .)) | quote }}
            {{- end }}
            {{- with $values.pciRescanAfter }}
            - --migslot.pci-rescan-after={{ . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9090}
          securityContext:
            privileged: true
            runAsUser: 0
            runAsGroup: 0
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            # A driver's container mounts its root later, and again at each upgrade.
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: sys, mountPath: /sys}
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            # Only a pod's folder tells that it has gone. Without propagation we would pin its volumes.
            - {name: pods, mountPath: /var/lib/kubelet/pods, readOnly: true, mountPropagation: HostToContainer}
            - {name: cdi, mountPath: /var/run/cdi}
            {{- range $values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: host, hostPath: {path: /, type: Directory}}
        - {name: sys, hostPath: {path: /sys, type: Directory}}
        # This one does not follow the kubelet's --root-dir.
        - {name: device-plugins, hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}}
        - name: pod-resources
          hostPath: {path: {{ print $values.kubeletRoot "/pod-resources" | clean | quote }}, type: Directory}
        - name: pods
          hostPath: {path: {{ print $values.kubeletRoot "/pods" | clean | quote }}, type: Directory}
        - {name: cdi, hostPath: {path: {{ quote $values.cdiDir }}, type: DirectoryOrCreate}}
        {{- range $values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
