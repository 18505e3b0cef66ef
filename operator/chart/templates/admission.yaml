{{- if .Values.admission.enabled }}
{{- $name := print (include "kubesift.name" .) "-admission" }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $isManaged := eq .Values.admission.certificate.source "cert-manager" }}
{{- $authority := "" }}
apiVersion: v1
kind: Service
{{ include "kubesift.metadata" (list . $name) }}
spec:
  selector: {{- include "kubesift.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: sift-admission}
{{- if $isManaged }}
{{- $issuer := .Values.admission.certificate.issuerRef }}
{{- if not $issuer }}
{{- /* An authority that outlasts renewals, so that the API server trusts the old certificate and the new. */}}
{{- $own := print (include "kubesift.name" .) "-ca" }}
{{- $issuer = dict "name" $name }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "kubesift.metadata" (list . $own) }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "kubesift.metadata" (list . $own) }}
spec:
  isCA: true
  commonName: {{ $own }}
  duration: 87600h
  secretName: {{ $own }}
  issuerRef: {name: {{ $own }}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "kubesift.metadata" (list . $name) }}
spec:
  ca: {secretName: {{ $own }}}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "kubesift.metadata" (list . $name) }}
spec:
  dnsNames: [{{ $host }}]
  secretName: {{ $name }}
  issuerRef: {{ toJson $issuer }}
{{- else }}
{{- /* An upgrade keeps the certificate: a new one would be distrusted until the kubelet had mounted it. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $name).data }}
{{- if not $data }}
  {{- $ca := genCA $name 3650 }}
  {{- $pair := genSignedCert $name nil (list $host) 3650 $ca }}
  {{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $authority = get $data "ca.crt" }}
---
apiVersion: v1
kind: Secret
{{ include "kubesift.metadata" (list . $name) }}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "kubesift.clusterName" . | quote }}
  labels: {{- include "kubesift.labels" . | nindent 4 }}
  {{- if $isManaged }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: validate.kubesift.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.admission.failurePolicy }}
    timeoutSeconds: {{ int .Values.admission.timeoutSeconds }}
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}, path: /validate}
      {{- with $authority }}
      caBundle: {{ . }}
      {{- end }}
    {{- /* The API server keeps this label true, so no tenant can exempt itself. */}}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ concat (list .Release.Namespace "kube-system") (.Values.admission.exemptNamespaces | default list) | uniq | toJson }}
        {{- with .Values.targetNamespaces }}
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
        {{- end }}
    {{- /* An API server that may not update its own roles does not start. The other copies rules that are stored already. */}}
    matchConditions:
      - name: not-the-built-in-roles
        expression: >-
          request.resource.group != 'rbac.authorization.k8s.io' || !(request.userInfo.username in [
          'system:apiserver', 'system:kube-controller-manager',
          'system:serviceaccount:kube-system:clusterrole-aggregation-controller'])
      {{- /* With `Fail`, an operator that is down for lack of a right could never be given it. */}}
      - name: not-our-own-role
        expression: >-
          request.resource.resource != 'clusterroles' || !has(request.name) ||
          request.name != '{{ include "kubesift.clusterName" . }}'
    rules:
      {{- $known := .Files.Get "files/kinds.yaml" | fromYaml }}
      {{- range .Values.customKinds }}{{ $_ := set $known (lower .kind) . }}{{ end }}
      {{- range .Values.admission.kinds }}
      {{- $kind := get $known (lower .) | required (printf "`admission.kinds` names `%s`: give its group and resource in `customKinds`" .) }}
      - apiGroups: [{{ quote $kind.group }}]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [{{ $kind.resource }}{{ if eq (lower .) "pod" }}, pods/ephemeralcontainers, pods/resize{{ end }}]
      {{- end }}
{{- end }}
