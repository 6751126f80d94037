# Whoever installs this adds the Service's endpoints and each clientConfig.caBundle.
apiVersion: v1
kind: Service
metadata:
  name: migslot-webhook
  namespace: migslot-system
spec:
  ports:
    - {name: https, port: 443, targetPort: 8443}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: migslot
webhooks:
  - name: pods.migslot.io
    clientConfig:
      service: {name: migslot-webhook, namespace: migslot-system, path: /pods}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [migslot-system, kube-system, gpu-operator]
        - {key: migslot.io/ignore, operator: NotIn, values: ["true"]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    matchConditions:
      # Pods that ask for no GPU never depend on migslot.
      - name: asks-for-a-gpu
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name,
              name.startsWith('nvidia.com/') && string(c.resources.limits[name]) != '0')
            || c.?env.orValue([]).exists(e,
              e.name in ['NVIDIA_VISIBLE_DEVICES', 'CUDA_VISIBLE_DEVICES']
              && e.?value.orValue('').matches('(?i)(^|,) *(MIG|GPU)-')))
          || object.metadata.?annotations.orValue({}).exists(key,
            key in ['migslot.io/mig-uuid', 'migslot.io/gpu-uuid'])
      # Otherwise an outage of the webhook would block the removal of finalizers.
      - name: spec-is-new
        expression: oldObject == null || object.spec != oldObject.spec
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    sideEffects: None
    timeoutSeconds: 10
  - name: ignored-pods.migslot.io
    clientConfig:
      service: {name: migslot-webhook, namespace: migslot-system, path: /ignored-pods}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [migslot-system, kube-system, gpu-operator]
        - {key: migslot.io/ignore, operator: In, values: ["true"]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: asks-for-a-gpu
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name,
              name.startsWith('nvidia.com/') && string(c.resources.limits[name]) != '0'))
      - name: spec-is-new
        expression: oldObject == null || object.spec != oldObject.spec
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    sideEffects: None
    timeoutSeconds: 10
  # The kubelet rejects `nvidia.com/gpu: 0` while it has no such device, so the zero is removed.
  - name: zero-counts.migslot.io
    clientConfig:
      service: {name: migslot-webhook, namespace: migslot-system, path: /zero-counts}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: asks-for-zero
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name,
              name.startsWith('nvidia.com/') && string(c.resources.limits[name]) == '0'))
      - name: spec-is-new
        expression: oldObject == null || object.spec != oldObject.spec
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    reinvocationPolicy: IfNeeded
    sideEffects: None
    timeoutSeconds: 2
