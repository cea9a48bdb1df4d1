apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "qiang.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "qiang.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports: [{ name: http, port: 80, targetPort: http }]
