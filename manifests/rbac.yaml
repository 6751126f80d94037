# The webhook has no account: it never calls the API server.
apiVersion: v1
kind: Namespace
metadata: {name: migslot-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: migslot-scheduler, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: migslot-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:kube-scheduler}
subjects:
  - {kind: ServiceAccount, name: migslot-scheduler, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: migslot-scheduler-volumes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:volume-scheduler}
subjects:
  - {kind: ServiceAccount, name: migslot-scheduler, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: migslot-scheduler, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: migslot-scheduler, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: migslot-scheduler, namespace: migslot-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: migslot-scheduler, namespace: migslot-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: migslot-scheduler}
subjects:
  - {kind: ServiceAccount, name: migslot-scheduler, namespace: migslot-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: migslot-placement, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: migslot-placement}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [pods/binding, events], verbs: [create]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [migslot.io], resources: [gpus], verbs: [get, list, watch, update, delete]}
  - {apiGroups: [migslot.io], resources: [gpuattachments], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [migslot.io], resources: [gpuattachments/status], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: migslot-placement}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: migslot-placement}
subjects:
  - {kind: ServiceAccount, name: migslot-placement, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: migslot-placement, namespace: migslot-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: migslot-placement, namespace: migslot-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: migslot-placement}
subjects:
  - {kind: ServiceAccount, name: migslot-placement, namespace: migslot-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: migslot-node-executor, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: migslot-node-executor}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [migslot.io], resources: [gpus], verbs: [get, list, watch, create]}
  - {apiGroups: [migslot.io], resources: [gpus/status], verbs: [update]}
  - {apiGroups: [migslot.io], resources: [gpuattachments], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: migslot-node-executor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: migslot-node-executor}
subjects:
  - {kind: ServiceAccount, name: migslot-node-executor, namespace: migslot-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: migslot-node-executor, namespace: migslot-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: migslot-node-executor, namespace: migslot-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: migslot-node-executor}
subjects:
  - {kind: ServiceAccount, name: migslot-node-executor, namespace: migslot-system}
