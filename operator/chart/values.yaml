# standalone: a Deployment that replaces trivy-operator's configuration audit.
# beside:     a Deployment in trivy-operator's namespace that shares its settings.
# sidecar:    no Deployment, but a patch that adds kubesift to trivy-operator's Pod.
mode: standalone

# No image is published. Build the Dockerfile, and load or push the result.
image:
  repository: kubesift
  # Defaults to the chart's appVersion.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica writes, and the others stand by.
replicas: 1

reports:
  # Any of trivy, openreports and wgpolicy.
  formats: [trivy]
  # Where a Deployment's report goes: revision (its ReplicaSets) or owner (itself).
  object: revision
  writeQPS: 100
  # Creates the CRDs of those formats that the cluster lacks.
  installCRDs: true

# Empty for all. With exactly one, namespaced rights are granted only there.
targetNamespaces: []
# Globs. They are ignored if there are targets.
excludeNamespaces: []
# Kinds to audit besides the default ones, such as ConfigMap or RoleBinding.
auditKinds: []
# Custom kinds to audit, such as {kind: Rollout, group: argoproj.io, resource: rollouts}.
customKinds: []

# The specs of cluster-wide exceptions, by name.
exceptions: {}
#  mesh-proxy:
#    checks: [KSV-0014]
#    match: {containers: [mesh-proxy]}
#    reason: The proxy writes its certificates to its root filesystem.

# The texts of exception files, by a name that ends in .yaml, .json, .rego or .trivyignore.
exceptionFiles: {}
# The checks that a namespace's own AuditException may except: a list of IDs, ["*"] or [].
# Without one, it is all but those of the Pod Security baseline.
namespacedExceptionChecks: null

checks:
  builtin: true
  # A built-in profile whose checks run in place of the default ones, such as pss-restricted.
  profile: ""
  # Checks to run that are off by default.
  enable: []
  # The texts of Rego modules, by file name.
  modules: {}
  # What checks read as `data`.
  data: {}

# A Job for each Linux node, which reads its files as root. The release's namespace must admit
# Pods with a hostPath volume.
nodeCollector:
  enabled: true
  # A node with a taint that none of these tolerates is skipped. For a control plane's nodes, add
  # {key: node-role.kubernetes.io/control-plane, operator: Exists}.
  tolerations: []
  # Skips the nodes that have all of these labels, such as "pool=gpu,spot=true".
  excludeNodes: ""
  # Collects only the nodes that match, such as "pool in (web,db)".
  nodeSelector: ""
  every: 24h

# ClusterComplianceReports, in the mode standalone and with the format trivy.
compliance:
  enabled: true
  # Also eks-cis-1.4 and rke2-cis-1.24.
  specs: [k8s-cis-1.23, k8s-nsa-1.0, k8s-pss-baseline-0.1, k8s-pss-restricted-0.1]

# A validating webhook on the same checks and exceptions as the reports.
admission:
  enabled: false
  # warn or deny.
  mode: warn
  # LOW, MEDIUM, HIGH or CRITICAL. Empty for HIGH, or for LOW with a profile.
  failOn: ""
  # Built-in kinds, or those of customKinds.
  kinds: [Pod, ReplicationController, ReplicaSet, Deployment, StatefulSet, DaemonSet, Job, CronJob, Service, Role, ClusterRole]
  # The release's namespace and kube-system are always exempt.
  exemptNamespaces: []
  # The users whose owner references count. Empty for Kubernetes' workload controllers.
  controllers: []
  # Ignore admits what the webhook does not answer in time, and Fail refuses it.
  failurePolicy: Ignore
  timeoutSeconds: 3
  certificate:
    # generated or cert-manager.
    source: generated
    # For cert-manager, such as {kind: ClusterIssuer, name: internal}. Empty for an authority of our own.
    issuerRef: {}

# Sends every change to a report of aquasecurity.github.io to a receiver. Off without a URL.
reportWebhook:
  # For a URL with nothing secret in it.
  url: ""
  # Each of these names a key of a Secret in the release's namespace, such as {name: hook, key: url}.
  urlFrom: {}
  # Its value is name:value, with commas between.
  headersFrom: {}
  hmacKeyFrom: {}
  # Also wraps each report in {verb, operatorObject}.
  sendDeleted: false
  timeout: 30s
  qps: 100
  # The most memory for compressed reports. Keep it well below the Pod's limit.
  bufferMiB: 128
  # The reports that it may read. A name that starts with cluster is taken to be cluster-scoped.
  resources:
    - clustercompliancereports
    - clusterconfigauditreports
    - clusterinfraassessmentreports
    - clusterrbacassessmentreports
    - clustersbomreports
    - clustervulnerabilityreports
    - configauditreports
    - exposedsecretreports
    - infraassessmentreports
    - rbacassessmentreports
    - sbomreports
    - vulnerabilityreports

trivyOperator:
  # Its variables, without the prefix OPERATOR_, such as MERGE_RBAC_FINDING_WITH_CONFIG_AUDIT.
  env: {}
  # The data of the ConfigMaps trivy-operator, trivy-operator-trivy-config and
  # trivy-operator-policies-config. Each is created only if it is given.
  config: {}
  trivyConfig: {}
  policiesConfig: {}
  # In the modes beside and sidecar: the ConfigMap that holds its variables.
  envConfigMap: trivy-operator-config
  # In the mode sidecar: its Pod's service account.
  serviceAccount: trivy-operator

serviceAccount:
  create: true
  # Defaults to the name of the release's objects.
  name: ""
  annotations: {}

serviceMonitor:
  enabled: false
  interval: 60s
  labels: {}

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {cpu: "2", memory: 1Gi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

# It repeats the Pod's, since as a sidecar the Pod is not ours.
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

extraArgs: []
extraEnv: []
podAnnotations: {}
podLabels: {}
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
priorityClassName: ""
