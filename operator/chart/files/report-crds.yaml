---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configauditreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: ConfigAuditReport
    plural: configauditreports
    shortNames:
    - configaudit
    - configaudits
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterconfigauditreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: ClusterConfigAuditReport
    plural: clusterconfigauditreports
    shortNames:
    - clusterconfigaudit
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rbacassessmentreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: RbacAssessmentReport
    plural: rbacassessmentreports
    shortNames:
    - rbacassessment
    - rbacassessments
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterrbacassessmentreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: ClusterRbacAssessmentReport
    plural: clusterrbacassessmentreports
    shortNames:
    - clusterrbacassessmentreport
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: infraassessmentreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: InfraAssessmentReport
    plural: infraassessmentreports
    shortNames:
    - infraassessment
    - infraassessments
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterinfraassessmentreports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: ClusterInfraAssessmentReport
    plural: clusterinfraassessmentreports
    shortNames:
    - clusterinfraassessment
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .report.scanner.name
      name: Scanner
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    - jsonPath: .report.summary.criticalCount
      name: Critical
      priority: 1
      type: integer
    - jsonPath: .report.summary.highCount
      name: High
      priority: 1
      type: integer
    - jsonPath: .report.summary.mediumCount
      name: Medium
      priority: 1
      type: integer
    - jsonPath: .report.summary.lowCount
      name: Low
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          report:
            description: The outcome of auditing one object's configuration.
            properties:
              checks:
                description: One entry for each finding, so an ID may repeat.
                items:
                  properties:
                    category:
                      type: string
                    checkID:
                      type: string
                    description:
                      type: string
                    messages:
                      items:
                        type: string
                      type: array
                    remediation:
                      type: string
                    severity:
                      type: string
                    success:
                      type: boolean
                    title:
                      type: string
                  required:
                  - checkID
                  - severity
                  - success
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              scanner:
                description: The program that wrote the report.
                properties:
                  name:
                    type: string
                  vendor:
                    type: string
                  version:
                    type: string
                required:
                - name
                - vendor
                - version
                type: object
              summary:
                description: How many findings there are of each severity.
                properties:
                  criticalCount:
                    format: int64
                    type: integer
                  highCount:
                    format: int64
                    type: integer
                  lowCount:
                    format: int64
                    type: integer
                  mediumCount:
                    format: int64
                    type: integer
                required:
                - criticalCount
                - highCount
                - mediumCount
                - lowCount
                type: object
            required:
            - scanner
            - summary
            - checks
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - report
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reports.openreports.io
spec:
  group: openreports.io
  names:
    kind: Report
    plural: reports
    shortNames:
    - reps
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      priority: 1
      type: string
    - jsonPath: .scope.name
      name: Subject
      priority: 1
      type: string
    - jsonPath: .summary.pass
      name: Pass
      priority: 0
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      priority: 0
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      priority: 0
      type: integer
    - jsonPath: .summary.error
      name: Error
      priority: 0
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      priority: 0
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterreports.openreports.io
spec:
  group: openreports.io
  names:
    kind: ClusterReport
    plural: clusterreports
    shortNames:
    - creps
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      priority: 1
      type: string
    - jsonPath: .scope.name
      name: Subject
      priority: 1
      type: string
    - jsonPath: .summary.pass
      name: Pass
      priority: 0
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      priority: 0
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      priority: 0
      type: integer
    - jsonPath: .summary.error
      name: Error
      priority: 0
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      priority: 0
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  names:
    kind: PolicyReport
    plural: policyreports
    shortNames:
    - polr
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      priority: 1
      type: string
    - jsonPath: .scope.name
      name: Subject
      priority: 1
      type: string
    - jsonPath: .summary.pass
      name: Pass
      priority: 0
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      priority: 0
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      priority: 0
      type: integer
    - jsonPath: .summary.error
      name: Error
      priority: 0
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      priority: 0
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  names:
    kind: ClusterPolicyReport
    plural: clusterpolicyreports
    shortNames:
    - cpolr
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      priority: 1
      type: string
    - jsonPath: .scope.name
      name: Subject
      priority: 1
      type: string
    - jsonPath: .summary.pass
      name: Pass
      priority: 0
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      priority: 0
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      priority: 0
      type: integer
    - jsonPath: .summary.error
      name: Error
      priority: 0
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      priority: 0
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustercompliancereports.aquasecurity.github.io
spec:
  group: aquasecurity.github.io
  names:
    kind: ClusterComplianceReport
    plural: clustercompliancereports
    shortNames:
    - compliance
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.*.totals.failed
      name: Fail
      priority: 0
      type: integer
    - jsonPath: .status.*.totals.passed
      name: Pass
      priority: 0
      type: integer
    - jsonPath: .status.*.totals.excepted
      name: Excepted
      priority: 0
      type: integer
    - jsonPath: .status.*.totals.notAssessed
      name: Not-Assessed
      priority: 0
      type: integer
    - jsonPath: .status.summaryReport.error
      name: Error
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            description: A standard, and how much to say of it.
            properties:
              compliance:
                description: Its `id`, `title` and `controls`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              reportType:
                enum:
                - summary
                - all
                type: string
            required:
            - compliance
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: How each control came out.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
