{{- /* Helm never upgrades what is in a chart's crds folder, so these are templates. */}}
{{- $files := .Files.Glob "definitions/*.yaml" }}
{{- if not $files }}
{{- fail "the chart has no CRDs: its link definitions must lead to manifests/crds; use the packaged chart, or a whole checkout" }}
{{- end }}
{{- range $path, $_ := $files }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- /* The ledger says which instances running pods hold, so it outlives an uninstall. */}}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
