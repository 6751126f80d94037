# Neither preempts: no job may be evicted to make room for migslot.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: migslot-node}
description: migslot's executor, without which a node starts no GPU pod
value: 1000000000
preemptionPolicy: Never
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: migslot-control}
description: migslot's webhook and placement
value: 999999000
preemptionPolicy: Never
