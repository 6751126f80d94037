apiVersion: v2
name: migslot
description: Gives an ordinary Kubernetes pod the NVIDIA MIG instance it asks for
type: application
version: 0.1.0-SNAPSHOT
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.31.0-0"
