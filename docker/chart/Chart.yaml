apiVersion: v2
name: qiang
description: Flash sales and red packets, on the MySQL and Redis that you have
version: 0.1.0
# For the `sleep` action that lets a pod leave its Service before it stops.
kubeVersion: '>=1.30.0-0'
