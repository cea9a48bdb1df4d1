# Required: your build of docker/Dockerfile. Give each build its own tag, or name its digest.
image: ''
imagePullSecrets: []

# Required: the names of Secrets whose keys are settings. Between them they have MYSQL_URL, REDIS_URL, ADMIN_TOKEN
# and a key for users' tokens.
secrets: []

# Every other setting, such as { CURRENCY: EUR, TRUST_PROXY: 10.0.0.0/8, PAYOUTS: 'on' }.
settings: {}

# A Secret whose keys appear as files in /etc/qiang, for REDIS_CA_FILE and NODE_EXTRA_CA_CERTS.
filesSecret: ''

# With true, the API and the workers are removed. An upgrade to another image starts with this.
stopped: false

api:
  # With autoscaling, the fewest. It reacts in minutes, so raise this before a sale.
  replicas: 2
  autoscaling: { enabled: false, maxReplicas: 10, cpuPercent: 60 }
  # A process uses one core. A limit on CPU would stall it in the very second that matters.
  resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 1Gi } }

worker:
  # Up to four share one hot sale.
  replicas: 2
  autoscaling: { enabled: false, maxReplicas: 8, cpuPercent: 60 }
  resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 1Gi } }

migration:
  resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }

podAnnotations: {}
nodeSelector: {}
tolerations: []

monitoring:
  # Put on the three objects below, for your Prometheus to select them by.
  labels: {}
  # These two need the Prometheus Operator. The key holds one bare token from READ_ONLY_TOKENS.
  podMonitor: { enabled: false, interval: 15s, token: { name: '', key: token } }
  alerts: { enabled: false }
  # A ConfigMap for Grafana's sidecar.
  dashboard: { enabled: false }
