# Answers. Its Service has /console and /api; scrape /metrics from each pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: countersign-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: countersign, role: worker}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels: {app: countersign, role: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
      # The workers share SQLite files, so they share a node.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: countersign, role: worker}
      containers:
        - name: worker
          image: countersign
          args: [serve, --role, worker]
          envFrom:
            - secretRef:
                name: countersign
          env:
            - {name: HOST, value: 0.0.0.0}
            - {name: PORT, value: "3000"}
            - {name: COUNTERSIGN_DATA_DIR, value: /data}
            - {name: COUNTERSIGN_POLICY_FILE, value: /policy/countersign.toml}
          ports:
            - {name: http, containerPort: 3000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 900Mi}
            limits: {memory: 1500Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: policy, mountPath: /policy}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: countersign-data}
        - name: policy
          configMap: {name: countersign-policy}
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: countersign-worker
spec:
  selector: {app: countersign, role: worker}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: countersign-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
