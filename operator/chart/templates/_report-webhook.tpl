{{/* Not empty if reports are sent to a receiver. */}}
{{- define "kubesift.relays" -}}
{{- range $name, $_ := .Values.trivyOperator.env }}
  {{- if or (hasPrefix "WEBHOOK_BROADCAST_" $name) (eq $name "SEND_DELETED_REPORTS") }}
    {{- fail (printf "`%s` has a value of its own under `reportWebhook`, which also grants the rights that it needs" $name) }}
  {{- end }}
{{- end }}
{{- with .Values.reportWebhook }}
  {{- if and .url .urlFrom }}
    {{- fail "give `reportWebhook.url` or `reportWebhook.urlFrom`, not both" }}
  {{- else if or .url .urlFrom }}
    {{- /* The schema's refusal would quote it. */}}
    {{- if regexMatch "^[^/]*//[^/]*@|[?]" (.url | default "") }}
      {{- fail "`reportWebhook.url` has a user or a query, which may be secret: put it in a Secret, and name that in `reportWebhook.urlFrom`" }}
    {{- else if ne $.Values.mode "standalone" }}
      {{- fail "beside trivy-operator the report webhook is its own: move `reportWebhook` to its chart's values" }}
    {{- end -}}
true
  {{- else if or .headersFrom .hmacKeyFrom .sendDeleted }}
    {{- fail "the report webhook has no receiver: give `reportWebhook.url` or `reportWebhook.urlFrom`" }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The kubelet reads the Secrets, so the operator needs no right to. */}}
{{- define "kubesift.relayEnv" -}}
{{- with .Values.reportWebhook }}
{{- with .url }}
- {name: OPERATOR_WEBHOOK_BROADCAST_URL, value: {{ quote . }}}
{{- end }}
{{- range $name, $key := dict "OPERATOR_WEBHOOK_BROADCAST_URL" .urlFrom "OPERATOR_WEBHOOK_BROADCAST_CUSTOM_HEADERS" .headersFrom "KUBESIFT_WEBHOOK_HMAC_KEY" .hmacKeyFrom }}
{{- with $key }}
- {name: {{ $name }}, valueFrom: {secretKeyRef: {{ toJson . }}}}
{{- end }}
{{- end }}
- {name: OPERATOR_WEBHOOK_BROADCAST_TIMEOUT, value: {{ quote .timeout }}}
- {name: OPERATOR_SEND_DELETED_REPORTS, value: {{ quote .sendDeleted }}}
- {name: KUBESIFT_WEBHOOK_QPS, value: {{ int .qps | quote }}}
- {name: KUBESIFT_WEBHOOK_BUFFER_MIB, value: {{ int .bufferMiB | quote }}}
{{- end }}
{{- end }}

{{/* Rules to read the reports of one scope. Takes `root` and `isCluster`. */}}
{{- define "kubesift.relayRules" -}}
{{- $resources := list }}
{{- range .root.Values.reportWebhook.resources }}
  {{- if eq (hasPrefix "cluster" .) $.isCluster }}{{ $resources = append $resources . }}{{ end }}
{{- end }}
{{- with $resources }}
- apiGroups: [aquasecurity.github.io]
  resources: {{ toJson . }}
  verbs: [get, list, watch]
{{- end }}
{{- end }}
