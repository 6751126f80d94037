# A second webhook for CertificatesIT, with the rights that the chart gives the real one.
# Each of its hooks leads to one replica, so that every admission needs both.
apiVersion: v1
kind: ServiceAccount
metadata: {name: rotating, namespace: default}
---
apiVersion: v1
kind: Secret
metadata: {name: rotating, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rotating}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [rotating], verbs: [get, update]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [rotating]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rotating}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rotating}
subjects: [{kind: ServiceAccount, name: rotating, namespace: default}]
---
apiVersion: v1
kind: Service
metadata: {name: rotating, namespace: default}
spec:
  ports: [{name: one, port: 8451}, {name: two, port: 8452}]
---
# Older API servers route by Endpoints, and newer ones by EndpointSlice.
apiVersion: v1
kind: Endpoints
metadata: {name: rotating, namespace: default}
subsets:
  - addresses: [{ip: ADDRESS}]
    ports: [{name: one, port: 8451}, {name: two, port: 8452}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: rotating, namespace: default, labels: {kubernetes.io/service-name: rotating}}
addressType: IPv4
endpoints: [{addresses: [ADDRESS]}]
ports: [{name: one, port: 8451}, {name: two, port: 8452}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: rotating}
webhooks:
  - name: one.migslot.io
    clientConfig: {service: {name: rotating, namespace: default, port: 8451, path: /zero-counts}}
    objectSelector: {matchLabels: {one: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
  - name: two.migslot.io
    clientConfig: {service: {name: rotating, namespace: default, port: 8452, path: /zero-counts}}
    objectSelector: {matchLabels: {two: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
