{{- $labels := merge (include "qiang.labels" . | fromYaml) .Values.monitoring.labels }}
{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: { name: {{ $.Release.Name }}, labels: {{ toJson $labels }} }
spec:
  # The alerts and the dashboard expect the job to be named qiang.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "qiang.labels" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ .interval }}
      authorization:
        credentials:
          name: {{ required "Set monitoring.podMonitor.token.name to the Secret with a read-only token." .token.name | quote }}
          key: {{ quote .token.key }}
{{- end }}
{{- end }}
{{- if .Values.monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: { name: {{ .Release.Name }}, labels: {{ toJson $labels }} }
spec: {{ .Files.Get "alerts.yml" | fromYaml | toJson }}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }}-dashboard, labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }} }
data: { qiang.json: {{ .Files.Get "dashboard.json" | toJson }} }
{{- end }}
