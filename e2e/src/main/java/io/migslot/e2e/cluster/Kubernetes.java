package io.migslot.e2e.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;

/** An administrator's access to a cluster. */
public interface Kubernetes {
  /** The cluster closes it. */
  KubernetesClient client();

  Command kubectl(String... arguments);
}
