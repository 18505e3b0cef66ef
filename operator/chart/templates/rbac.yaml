{{- if and .Values.serviceAccount.create (ne .Values.mode "sidecar") }}
apiVersion: v1
kind: ServiceAccount
{{ include "kubesift.metadata" (list . (include "kubesift.serviceAccount" .)) }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- $name := include "kubesift.clusterName" . }}
{{- $cluster := include "kubesift.rules" (dict "root" . "isCluster" true) }}
{{- $namespaced := include "kubesift.rules" (dict "root" . "isCluster" false) }}
{{- $targets := .Values.targetNamespaces | default list }}
{{- /* With one target, the operator confines its watches to it. */}}
{{- if eq (len $targets) 1 }}
{{- include "kubesift.grant" (dict "root" . "name" $name "rules" $cluster) }}
{{- include "kubesift.grant" (dict "root" . "name" $name "rules" $namespaced "namespace" (first $targets)) }}
{{- /* Kubernetes keeps the events of cluster-scoped objects in `default`. */}}
{{- include "kubesift.grant" (dict "root" . "name" (print $name "-events") "rules" (include "kubesift.eventRules" .) "namespace" "default") }}
{{- else }}
{{- include "kubesift.grant" (dict "root" . "name" $name "rules" (print $cluster $namespaced)) }}
{{- end }}
{{- include "kubesift.grant" (dict "root" . "name" (include "kubesift.name" .) "rules" (include "kubesift.ownRules" .) "namespace" .Release.Namespace) }}
