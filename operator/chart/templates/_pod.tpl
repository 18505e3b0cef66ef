{{/* The files that values give, by the flag that reads them. Flags with none are left out. */}}
{{- define "kubesift.files" -}}
{{- $exceptions := deepCopy (.Values.exceptionFiles | default dict) }}
{{- $objects := list }}
{{- range $name, $spec := .Values.exceptions }}
  {{- $object := dict "apiVersion" "kubesift.dev/v1alpha1" "kind" "ClusterAuditException" "metadata" (dict "name" $name) "spec" $spec }}
  {{- $objects = append $objects (toYaml $object) }}
{{- end }}
{{- if $objects }}
  {{- if hasKey $exceptions "helm-values.yaml" }}
    {{- fail "`helm-values.yaml` holds the value `exceptions`: give that entry of `exceptionFiles` another name" }}
  {{- end }}
  {{- $_ := set $exceptions "helm-values.yaml" (join "\n---\n" $objects) }}
{{- end }}
{{- $files := dict }}
{{- with $exceptions }}{{ $_ := set $files "exceptions" . }}{{ end }}
{{- with .Values.checks.modules }}{{ $_ := set $files "checks" . }}{{ end }}
{{- with .Values.checks.data }}{{ $_ := set $files "data" (dict "data.yaml" (toYaml .)) }}{{ end }}
{{- toJson $files }}
{{- end }}

{{- define "kubesift.image" -}}
{{- with .Values.image }}{{ print .repository (empty .digest | ternary ":" "@") (coalesce .digest .tag $.Chart.AppVersion) }}{{ end }}
{{- end }}

{{/* Not empty if nodes are collected. */}}
{{- define "kubesift.collects" -}}
{{- if .Values.nodeCollector.enabled }}true{{ end }}
{{- end }}

{{/* Not empty if compliance is ours to report. */}}
{{- define "kubesift.assesses" -}}
{{- if and .Values.compliance.enabled (eq .Values.mode "standalone") (has "trivy" .Values.reports.formats) }}true{{ end }}
{{- end }}

{{/* The part of a Pod's spec that is the same in our Deployment and in trivy-operator's. */}}
{{- define "kubesift.pod" -}}
{{- $files := include "kubesift.files" . | fromJson }}
{{- $admits := .Values.admission.enabled }}
{{- $isAlone := eq .Values.mode "standalone" }}
{{- $metricsPort := $isAlone | ternary 8080 8081 }}
{{- $healthPort := $isAlone | ternary 9090 9091 }}
{{- $kinds := .Values.auditKinds | default list }}
{{- range .Values.customKinds }}{{ $kinds = append $kinds .kind }}{{ end -}}
containers:
  - name: kubesift
    image: {{ include "kubesift.image" . | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args:
      - operator
      {{- /* Even one replica overlaps with its successor in a rolling update. */}}
      - --leader-elect
      - --metrics-addr=:{{ $metricsPort }}
      - --health-addr=:{{ $healthPort }}
      - --report-format={{ join "," .Values.reports.formats }}
      - --report-on={{ .Values.reports.object }}
      - --write-qps={{ int .Values.reports.writeQPS }}
      {{- if not $isAlone }}
      - --beside-trivy-operator
      {{- end }}
      {{- if include "kubesift.assesses" . }}
      - --compliance-specs={{ join "," .Values.compliance.specs }}
      {{- end }}
      {{- if include "kubesift.collects" . }}
      - {{ print "--collector-image=" (include "kubesift.image" .) | quote }}
      {{- range .Values.imagePullSecrets }}
      - {{ print "--collector-pull-secrets=" .name | quote }}
      {{- end }}
      {{- end }}
      {{- with $kinds }}
      - {{ print "--audit-kinds=" (join "," .) | quote }}
      {{- end }}
      {{- if kindIs "slice" .Values.namespacedExceptionChecks }}
      - {{ print "--namespaced-exception-checks=" (join "," .Values.namespacedExceptionChecks) | quote }}
      {{- end }}
      {{- if eq (toString .Values.checks.builtin) "false" }}
      - --no-builtin-checks
      {{- end }}
      {{- with .Values.checks.profile }}
      - {{ print "--profile=" . | quote }}
      {{- end }}
      {{- with .Values.checks.enable }}
      - {{ print "--enable=" (join "," .) | quote }}
      {{- end }}
      {{- range $flag, $_ := $files }}
      - --{{ $flag }}=/etc/kubesift/{{ $flag }}
      {{- end }}
      {{- if $admits }}
      - --admission-addr=:9443
      - --tls-cert=/etc/kubesift/tls/tls.crt
      - --tls-key=/etc/kubesift/tls/tls.key
      - --admission-mode={{ .Values.admission.mode }}
      {{- with .Values.admission.failOn }}
      - --fail-on={{ . }}
      {{- end }}
      {{- with .Values.admission.controllers }}
      - {{ print "--admission-controllers=" (join "," .) | quote }}
      {{- end }}
      {{- end }}
      {{- range .Values.extraArgs }}
      - {{ quote . }}
      {{- end }}
    {{- if not $isAlone }}
    envFrom:
      - configMapRef: {name: {{ quote .Values.trivyOperator.envConfigMap }}}
    {{- end }}
    env:
      - {name: OPERATOR_NAMESPACE, value: {{ quote .Release.Namespace }}}
      {{- if not .Values.compliance.enabled }}
      - {name: OPERATOR_CLUSTER_COMPLIANCE_ENABLED, value: "false"}
      {{- end }}
      {{- /* As variables, these reach `kubesift nodes` in the same container too. */}}
      - {name: KUBESIFT_COLLECT_EVERY, value: {{ quote .Values.nodeCollector.every }}}
      {{- with .Values.nodeCollector.nodeSelector }}
      - {name: KUBESIFT_NODE_SELECTOR, value: {{ quote . }}}
      {{- end }}
      {{- with .Values.targetNamespaces }}
      - {name: OPERATOR_TARGET_NAMESPACES, value: {{ join "," . | quote }}}
      {{- end }}
      {{- with .Values.excludeNamespaces }}
      - {name: OPERATOR_EXCLUDE_NAMESPACES, value: {{ join "," . | quote }}}
      {{- end }}
      {{- range $name, $value := .Values.trivyOperator.env }}
      - {name: OPERATOR_{{ $name }}, value: {{ quote $value }}}
      {{- end }}
      {{- if include "kubesift.relays" . }}
      {{- include "kubesift.relayEnv" . | trim | nindent 6 }}
      {{- end }}
      {{- with .Values.extraEnv }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    ports:
      {{- /* A port's name must be unique in its Pod, which may be trivy-operator's. */}}
      - {name: sift-metrics, containerPort: {{ $metricsPort }}}
      - {name: sift-health, containerPort: {{ $healthPort }}}
      {{- if $admits }}
      - {name: sift-admission, containerPort: 9443}
    {{- /* Reviews keep coming until the Service has let go of a Pod that is stopping. */}}
    lifecycle:
      preStop:
        sleep: {seconds: 5}
      {{- end }}
    livenessProbe:
      httpGet: {path: /healthz, port: sift-health}
      timeoutSeconds: 5
      failureThreshold: 6
    readinessProbe:
      httpGet: {path: /readyz, port: sift-health}
      timeoutSeconds: 5
      periodSeconds: 5
    resources: {{- toYaml .Values.resources | nindent 6 }}
    securityContext: {{- toYaml .Values.securityContext | nindent 6 }}
    {{- if or $files $admits }}
    volumeMounts:
      {{- if $admits }}
      - {name: kubesift-tls, mountPath: /etc/kubesift/tls, readOnly: true}
      {{- end }}
      {{- range $flag, $_ := $files }}
      - {name: kubesift-{{ $flag }}, mountPath: /etc/kubesift/{{ $flag }}, readOnly: true}
      {{- end }}
    {{- end }}
{{- if or $files $admits }}
volumes:
  {{- if $admits }}
  - name: kubesift-tls
    secret: {secretName: {{ include "kubesift.name" . }}-admission}
  {{- end }}
  {{- range $flag, $_ := $files }}
  - name: kubesift-{{ $flag }}
    {{- /* A later patch leaves this volume in place even if its ConfigMap has gone. */}}
    configMap: {name: {{ include "kubesift.name" $ }}-{{ $flag }}, optional: {{ eq $.Values.mode "sidecar" }}}
  {{- end }}
{{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
