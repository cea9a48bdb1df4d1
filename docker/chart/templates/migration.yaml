{{- if not .Values.stopped }}
{{- /*
Two releases must not run at once, even if no migration is due, and on Vitess `qiang migrate` cannot see the old one.
A pod is asked for the image that the chart gave it, since an admission webhook may have rewritten the container's.
*/}}
{{- range (lookup "v1" "Pod" .Release.Namespace "").items }}
{{- $image := dig "metadata" "annotations" "qiang/image" $.Values.image . }}
{{- $isOurs := eq (dig "metadata" "labels" "app.kubernetes.io/instance" "" .) $.Release.Name }}
{{- if and $isOurs (ne $image $.Values.image) (not (has .status.phase (list "Succeeded" "Failed"))) }}
{{- fail (printf "%s still runs %s. Upgrade with stopped=true first, and wait until its pods are gone." .metadata.name $image) }}
{{- end }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  labels: {{- include "qiang.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  # MySQL does not roll a failed migration back, so a person should read the log before it runs again.
  backoffLimit: 0
  template:
    metadata:
      labels:
        {{- include "qiang.labels" . | nindent 8 }}
        app.kubernetes.io/component: migrate
    spec:
      {{- include "qiang.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "qiang.container" . | nindent 10 }}
          args: [migrate]
          resources: {{ toJson .Values.migration.resources }}
{{- end }}
