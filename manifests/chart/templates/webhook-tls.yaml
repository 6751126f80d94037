{{- if .Values.observeOnly }}
{{- else if .Values.certManager.enabled }}
# A lasting authority signs the webhook's certificate, so that a renewal leaves the caBundle alone.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "migslot.metadata" (list . "migslot-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "migslot.metadata" (list . "migslot-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: migslot-ca
  secretName: migslot-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: migslot-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "migslot.metadata" (list . "migslot-ca") | nindent 2 }}
spec:
  ca: {secretName: migslot-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "migslot.metadata" (list . "migslot-webhook") | nindent 2 }}
spec:
  secretName: migslot-webhook-certificate
  dnsNames: [migslot-webhook.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, encoding: PKCS8, rotationPolicy: Always}
  issuerRef: {name: migslot-ca}
{{- else }}
# The webhook fills this in. It is shipped because the right to create cannot be limited by name.
apiVersion: v1
kind: Secret
metadata:
  {{- include "migslot.metadata" (list . "migslot-webhook-tls") | nindent 2 }}
type: Opaque
{{- end }}
