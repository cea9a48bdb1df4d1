{{- if not .Values.stopped }}
{{- range $role := list "api" "worker" }}
{{- $own := index $.Values $role }}
{{- $name := printf "%s-%s" $.Release.Name $role }}
{{- $labels := set (include "qiang.labels" $ | fromYaml) "app.kubernetes.io/component" $role | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector: { matchLabels: {{ $labels }} }
  strategy: { rollingUpdate: { maxUnavailable: 0 } }
  template:
    metadata: { labels: {{ $labels }}, annotations: {{ merge (dict "qiang/image" $.Values.image) $.Values.podAnnotations | toJson }} }
    spec:
      {{- include "qiang.pod" $ | nindent 6 }}
      # The 5 s of preStop, and the 20 s after which Qiang cuts its own shutdown short.
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: {{ $labels }} }
      containers:
        - {{- include "qiang.container" $ | nindent 10 }}
          args: [serve, --role, {{ $role }}]
          ports: [{ name: http, containerPort: 3000 }]
          resources: {{ toJson $own.resources }}
          # Qiang closes its port at SIGTERM, so the balancers must have heard by then.
          lifecycle: { preStop: { sleep: { seconds: 5 } } }
          startupProbe: { httpGet: { path: /health/live, port: http }, periodSeconds: 2, failureThreshold: 90 }
          # Both are patient, since taking a busy process away in a rush would overload the others.
          readinessProbe: { httpGet: { path: /health/ready, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /health/live, port: http }, timeoutSeconds: 10, failureThreshold: 6 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: {{ $labels }} }
{{- if $own.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: {{ $name }}, labels: {{ $labels }} }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $name }} }
  minReplicas: {{ $own.replicas }}
  maxReplicas: {{ max $own.replicas $own.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: {{ $own.autoscaling.cpuPercent }} } }
  # A sale's crowd comes back when unpaid orders expire.
  behavior: { scaleDown: { stabilizationWindowSeconds: 1800 } }
{{- end }}
{{- end }}
{{- end }}
