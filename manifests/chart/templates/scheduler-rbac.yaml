{{- if not .Values.observeOnly }}
{{- $account := "migslot-scheduler" -}}
{{ include "migslot.account" (list . $account) }}
---
# A pod has one account, and placement must not get the scheduler's right to delete pods. So the
# scheduler's container mounts this token instead. Kubernetes fills it in.
apiVersion: v1
kind: Secret
metadata:
  {{- include "migslot.metadata" (list . "migslot-scheduler-token") | nindent 2 }}
  annotations: {kubernetes.io/service-account.name: {{ $account }}}
type: kubernetes.io/service-account-token
---
{{ include "migslot.clusterBinding" (list . "migslot-scheduler" "system:kube-scheduler" $account) }}
---
{{ include "migslot.clusterBinding" (list . "migslot-scheduler-volumes" "system:volume-scheduler" $account) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: migslot-scheduler, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "migslot.metadata" (list . "migslot-scheduler") | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [migslot-scheduler], verbs: [get, update]}
---
{{ include "migslot.binding" (list . "migslot-scheduler" $account) }}
{{- end }}
