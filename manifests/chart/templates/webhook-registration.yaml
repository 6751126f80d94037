{{- /* Takes (list $ path). */}}
{{- define "migslot.hook" -}}
clientConfig:
  service: {name: migslot-webhook, namespace: {{ (first .).Release.Namespace | quote }}, path: {{ last . }}}
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
admissionReviewVersions: [v1]
reinvocationPolicy: IfNeeded
sideEffects: None
matchConditions:
  # Otherwise an outage of the webhook would block the removal of finalizers.
  - name: spec-is-new
    expression: oldObject == null || object.spec != oldObject.spec
{{- end }}

{{- if not .Values.observeOnly }}
{{- $optIn := eq .Values.namespaces "opt-in" }}
{{- $skipped := list .Release.Namespace "kube-system" .Values.gpuOperatorNamespace | uniq | toJson }}
{{- $others := dict "ignored-pods" (list "{key: migslot.io/ignore, operator: In, values: ['true']}") }}
{{- if $optIn }}
{{- /* A selector has no "or", so these namespaces need an entry of their own. */}}
{{- $_ := set $others "unmanaged-pods" (list
  "{key: migslot.io/ignore, operator: NotIn, values: ['true']}"
  "{key: migslot.io/managed, operator: NotIn, values: ['true']}") }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: migslot
  {{- if .Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/migslot-webhook
  {{- end }}
webhooks:
  - name: pods.migslot.io
    failurePolicy: Fail
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ $skipped }}}
        - {key: migslot.io/ignore, operator: NotIn, values: ["true"]}
        {{- if $optIn }}
        - {key: migslot.io/managed, operator: In, values: ["true"]}
        {{- end }}
    {{- include "migslot.hook" (list . "/pods") | nindent 4 }}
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
  {{- range $name, $expressions := $others }}
  - name: {{ $name }}.migslot.io
    failurePolicy: Fail
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ $skipped }}}
        {{- range $expressions }}
        - {{ . }}
        {{- end }}
    {{- include "migslot.hook" (list $ "/ignored-pods") | nindent 4 }}
      - name: asks-for-a-gpu
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name,
              name.startsWith('nvidia.com/') && string(c.resources.limits[name]) != '0'))
  {{- end }}
  # The kubelet rejects `nvidia.com/gpu: 0` while it has no such device, so the zero is removed.
  - name: zero-counts.migslot.io
    failurePolicy: Ignore
    timeoutSeconds: 2
    {{- include "migslot.hook" (list . "/zero-counts") | nindent 4 }}
      - name: asks-for-zero
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
            c.?resources.?limits.orValue({}).exists(name,
              name.startsWith('nvidia.com/') && string(c.resources.limits[name]) == '0'))
{{- end }}
