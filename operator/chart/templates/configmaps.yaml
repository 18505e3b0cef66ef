{{- $maps := dict }}
{{- range $flag, $files := include "kubesift.files" . | fromJson }}
  {{- $_ := set $maps (print (include "kubesift.name" $) "-" $flag) $files }}
{{- end }}
{{- $config := deepCopy (.Values.trivyOperator.config | default dict) }}
{{- with .Values.nodeCollector.tolerations }}{{ $_ := set $config "nodeCollector.tolerations" (toJson .) }}{{ end }}
{{- with .Values.nodeCollector.excludeNodes }}{{ $_ := set $config "nodeCollector.excludeNodes" . }}{{ end }}
{{- with .Values.trivyOperator }}
  {{- if and (or $config .trivyConfig .policiesConfig) (ne $.Values.mode "standalone") }}
    {{- fail "beside trivy-operator its ConfigMaps are its own: move `config`, `trivyConfig`, `policiesConfig`, `nodeCollector.tolerations` and `nodeCollector.excludeNodes` to its chart's values" }}
  {{- end }}
  {{- with $config }}
    {{- /* In a ConfigMap that lacks this key, passes would be recorded too. */}}
    {{- $_ := set $maps "trivy-operator" (mergeOverwrite (dict "report.recordFailedChecksOnly" true) .) }}
  {{- end }}
  {{- with .trivyConfig }}{{ $_ := set $maps "trivy-operator-trivy-config" . }}{{ end }}
  {{- with .policiesConfig }}{{ $_ := set $maps "trivy-operator-policies-config" . }}{{ end }}
{{- end }}
{{- range $name, $data := $maps }}
---
apiVersion: v1
kind: ConfigMap
{{ include "kubesift.metadata" (list $ $name) }}
data:
  {{- range $key, $value := $data }}
  {{- dict $key (toString $value) | toYaml | nindent 2 }}
  {{- end }}
{{- end }}
