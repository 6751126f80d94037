{{- if .Values.openshift.enabled -}}
# Untested: this has never been applied to an OpenShift cluster.
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata: {name: migslot-node-executor}
allowPrivilegedContainer: true
allowPrivilegeEscalation: true
allowHostDirVolumePlugin: true
allowHostPID: true
allowHostIPC: false
allowHostNetwork: false
allowHostPorts: false
readOnlyRootFilesystem: true
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
volumes: [configMap, downwardAPI, emptyDir, hostPath, projected, secret]
users: ["system:serviceaccount:{{ .Release.Namespace }}:migslot-node-executor"]
{{- end }}
