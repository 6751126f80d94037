{{- if .Values.serviceMonitor.enabled -}}
apiVersion: v1
kind: Service
metadata:
  name: migslot-metrics
  namespace: {{ quote .Release.Namespace }}
  labels: {{ include "migslot.labels" "metrics" }}
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics are wanted.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: migslot}
  ports:
    - {name: metrics, port: 9090}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: migslot
  namespace: {{ quote .Release.Namespace }}
  labels: {{ toJson .Values.serviceMonitor.labels }}
spec:
  selector:
    matchLabels: {{ include "migslot.labels" "metrics" }}
  podTargetLabels: [app.kubernetes.io/component]
  endpoints:
    - {port: metrics, path: /actuator/prometheus}
{{- end }}
