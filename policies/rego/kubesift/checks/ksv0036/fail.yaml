# finding: spec.automountServiceAccountToken
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  automountServiceAccountToken: true
  containers:
    - name: app
      image: registry.example/web:1.4
---
# finding: spec.template.spec.containers[0].volumeMounts[0] container=app
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: app
          image: registry.example/web:1.4
          volumeMounts:
            - name: token
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      volumes:
        - name: token
          secret:
            secretName: web-token
---
# finding: spec.containers[0].volumeMounts[0] container=app key=injected
apiVersion: v1
kind: Pod
metadata:
  name: web
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web
      uid: 6f1c2a52-0b1e-4c55-9d57-3a8e5f0c7b11
      controller: true
spec:
  containers:
    - name: app
      image: registry.example/web:1.4
      volumeMounts:
        - name: kube-api-access-x7k2p
          mountPath: /var/run/secrets/kubernetes.io/serviceaccount
  volumes:
    - name: kube-api-access-x7k2p
      projected:
        sources:
          - serviceAccountToken:
              path: token
---
# finding: spec.containers[0].volumeMounts[0] container=app
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: registry.example/web:1.4
      volumeMounts:
        - name: kube-api-access-x7k2p
          mountPath: /var/run/secrets/kubernetes.io/serviceaccount
  volumes:
    - name: kube-api-access-x7k2p
      secret:
        secretName: admin-token
