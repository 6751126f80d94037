{{- $name := "migslot-node-executor" -}}
{{ include "migslot.account" (list . $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}}
rules:
  - {apiGroups: [""], resources: [pods, nodes], verbs: [get, list, watch]}
  - {apiGroups: [migslot.io], resources: [gpus], verbs: [get, list, watch, create]}
  - {apiGroups: [migslot.io], resources: [gpus/status], verbs: [update]}
  - {apiGroups: [migslot.io], resources: [gpuattachments], verbs: [list, watch]}
---
{{ include "migslot.clusterBinding" (list . $name $name $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "migslot.metadata" (list . $name) | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, patch]}
---
{{ include "migslot.binding" (list . $name $name) }}
