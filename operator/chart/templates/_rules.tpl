{{/* Rules for the audited kinds, exceptions and reports of one scope. Takes `root` and `isCluster`. */}}
{{- define "kubesift.rules" -}}
{{- $values := .root.Values }}
{{- $prefix := .isCluster | ternary "cluster" "" }}
{{- $known := .root.Files.Get "files/kinds.yaml" | fromYaml }}

{{- $named := $values.auditKinds | default list }}
{{- $named = get ($values.trivyOperator.trivyConfig | default dict) "trivy.supportedConfigAuditKinds" | nospace | splitList "," | concat $named }}
{{- $named = $named | join "," | lower | splitList "," | compact }}
{{- $others := list "workload" }}
{{- range $values.customKinds }}{{ $others = append $others (lower .kind) }}{{ end }}
{{- range $named }}
  {{- if not (or (hasKey $known .) (has . $others)) }}
    {{- fail (printf "the chart cannot grant the kind `%s`: give its group and resource in `customKinds`. Secrets are never read" .) }}
  {{- end }}
{{- end }}

{{- $byGroup := .isCluster | ternary (dict "" (list "namespaces")) dict }}
{{- range $name, $kind := $known }}
  {{- if and (or $kind.default (has $name $named)) (eq ($kind.cluster | default false) $.isCluster) }}
    {{- $_ := set $byGroup $kind.group (append (get $byGroup $kind.group | default list) $kind.resource) }}
  {{- end }}
{{- end }}
{{- /* A custom kind may have either scope. */}}
{{- range (.isCluster | ternary $values.customKinds list) }}
  {{- $_ := set $byGroup .group (append (get $byGroup .group | default list) .resource) }}
{{- end }}
{{- /* Reports and custom kinds may be installed later. Only a group with a dot can have CRDs. */}}
{{- $followsCRDs := include "kubesift.relays" .root }}
{{- range $values.customKinds }}{{ $followsCRDs = or $followsCRDs (contains "." .group) }}{{ end }}
{{- if and .isCluster $followsCRDs }}
  {{- $_ := set $byGroup "apiextensions.k8s.io" (list "customresourcedefinitions") }}
{{- end }}

{{- range $group, $resources := $byGroup }}
- apiGroups: [{{ quote $group }}]
  resources: {{ toJson $resources }}
  verbs: [list, watch]
{{- end }}
- apiGroups: [kubesift.dev]
  resources: [{{ $prefix }}auditexceptions]
  verbs: [list, watch]
- apiGroups: [kubesift.dev]
  resources: [{{ $prefix }}auditexceptions/status]
  verbs: [patch]
{{- if include "kubesift.relays" .root }}
{{- include "kubesift.relayRules" . }}
{{- end }}
{{- range $values.reports.formats }}
{{- if eq . "trivy" }}
- apiGroups: [aquasecurity.github.io]
  resources: [{{ $prefix }}configauditreports, {{ $prefix }}rbacassessmentreports, {{ $prefix }}infraassessmentreports]
{{- else if eq . "openreports" }}
- apiGroups: [openreports.io]
  resources: [{{ $prefix }}reports]
{{- else }}
- apiGroups: [wgpolicyk8s.io]
  resources: [{{ $prefix }}policyreports]
{{- end }}
  verbs: [list, watch, create, update, delete]
{{- end }}
{{- if and .isCluster (include "kubesift.collects" .root) }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
{{- end }}
{{- if and .isCluster (include "kubesift.assesses" .root) }}
- apiGroups: [aquasecurity.github.io]
  resources: [clustercompliancereports]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [aquasecurity.github.io]
  resources: [clustercompliancereports/status]
  verbs: [update]
{{- end }}
{{- if not .isCluster }}{{ include "kubesift.eventRules" . }}{{ end }}
{{- end }}

{{- define "kubesift.eventRules" }}
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end }}

{{/* A role and its binding to our account. Takes `root`, `name`, `rules` and, for a Role, `namespace`. */}}
{{- define "kubesift.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- range list $kind (print $kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}
metadata:
  name: {{ quote $.name }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "kubesift.labels" $.root | nindent 4 }}
{{- if eq . $kind }}
rules: {{- trim $.rules | nindent 2 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $.name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "kubesift.serviceAccount" $.root | quote }}
    namespace: {{ quote $.root.Release.Namespace }}
{{- end }}
{{- end }}
{{- end }}

{{/* Rules for the operator's own namespace. */}}
{{- define "kubesift.ownRules" -}}
{{- $lease := get (.Values.trivyOperator.env | default dict) "LEADER_ELECTION_ID" | default "trivyoperator-lock" }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [trivy-operator]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [trivy-operator-trivy-config, trivy-operator-policies-config]
  verbs: [list, watch]
{{- if include "kubesift.collects" . }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [trivy-operator]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
# kubesift:ignore:KSV-0048 The node collector runs as Jobs, in this namespace alone.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch, create, delete]
{{- end }}
{{- /* RBAC cannot confine `create` to a name. */}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ eq .Values.mode "standalone" | ternary $lease "kubesift-lock" | quote }}]
  verbs: [get, update]
{{- end }}
