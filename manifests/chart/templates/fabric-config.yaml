{{- /* What placement reads only when it starts. */}}
{{- define "migslot.fabricFiles" -}}
{{- $fabric := .Values.fabric }}
{{- $settings := dict }}
{{- range $key, $value := $fabric.policy }}
{{- $_ := set $settings (kebabcase $key) $value }}
{{- end }}
{{- if and $fabric.liqid $fabric.redfish }}
{{- fail "a cluster has one fabric; set only one of fabric.liqid and fabric.redfish" }}
{{- end }}
{{- if and (or $fabric.credentialsSecret $fabric.ca) (not (or $fabric.liqid $fabric.redfish)) }}
{{- fail "fabric.credentialsSecret and fabric.ca need a fabric; set fabric.liqid.url or fabric.redfish.url" }}
{{- end }}
{{- range $name := list "liqid" "redfish" }}
{{- with index $fabric $name }}
{{- $_ := required (printf "set fabric.%s.url, such as https://fabric:8443" $name) .url }}
{{- $backend := dict }}
{{- range $key, $value := omit . "models" }}
{{- $_ := set $backend (kebabcase $key) $value }}
{{- end }}
{{- /* Without the brackets, Spring would drop a key's spaces. */}}
{{- range $model, $id := .models }}
{{- $_ := set $backend (printf "models[%s]" $model) $id }}
{{- end }}
{{- if $fabric.credentialsSecret }}
{{- $_ := set $backend "credentials-dir" "/etc/migslot/credentials" }}
{{- end }}
{{- if $fabric.ca }}
{{- $_ := set $backend "ca-file" "/etc/migslot/fabric/ca.crt" }}
{{- end }}
{{- $_ := set $settings $name $backend }}
{{- end }}
{{- end }}
{{- if $fabric.catalogue.models }}
{{- $_ := set $settings "catalogue" "/etc/migslot/fabric/catalogue.yaml" }}
catalogue.yaml: {{ toJson $fabric.catalogue | quote }}
{{- end }}
settings.yaml: {{ ternary (dict) (dict "migslot.fabric" $settings) (empty $settings) | toJson | quote }}
{{- end -}}

apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "migslot.metadata" (list . "migslot-fabric") | nindent 2 }}
data:
  {{- include "migslot.fabricFiles" . | trim | nindent 2 }}
  {{- with .Values.fabric.ca }}
  ca.crt: {{ quote . }}
  {{- end }}
