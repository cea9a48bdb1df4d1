{{- define "qiang.labels" -}}
app.kubernetes.io/name: qiang
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* What the pods of the API, the workers and the migration share. */}}
{{- define "qiang.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- with .Values.filesSecret }}
volumes: [{ name: files, secret: { secretName: {{ quote . }} } }]
{{- end }}
{{- end }}

{{- define "qiang.container" -}}
name: qiang
image: {{ required "Set image to your build of docker/Dockerfile." .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
envFrom:
  {{- range .Values.secrets }}
  - secretRef: { name: {{ quote . }} }
  {{- else }}
  {{- fail "Set secrets to the names of the Secrets that hold MYSQL_URL, REDIS_URL and the keys." }}
  {{- end }}
env:
  - { name: HOST, value: 0.0.0.0 }
  - { name: PORT, value: '3000' }
  {{- range $name, $value := .Values.settings }}
  {{- if regexMatch "^(MYSQL|REDIS)_URL$|^OTEL_.*_HEADERS$|_(TOKENS?|SECRET|PASSWORD|(SECRET|PRIVATE|API_V3)_KEY)$" $name }}
  {{- fail (printf "%s is a secret, and Helm would store and show it. Put it in one of the Secrets." $name) }}
  {{- else if has $name (list "HOST" "PORT") }}
  {{- fail (printf "The chart sets %s itself." $name) }}
  {{- end }}
  {{- /* Helm would write 2000000 as 2e+06, and Kubernetes would expand $(NAME). */}}
  {{- $text := kindIs "string" $value | ternary $value (toJson $value) | replace "$" "$$" }}
  - { name: {{ quote $name }}, value: {{ toJson $text }} }
  {{- end }}
{{- if .Values.filesSecret }}
volumeMounts: [{ name: files, mountPath: /etc/qiang, readOnly: true }]
{{- end }}
{{- end }}
